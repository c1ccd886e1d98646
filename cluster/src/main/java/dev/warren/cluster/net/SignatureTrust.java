package dev.warren.cluster.net;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Trusts a peer whose key one of the authorities has signed. The JDK's own checks would refuse an
 * algorithm that BoringSSL does not offer for the handshake.
 */
final class SignatureTrust extends X509ExtendedTrustManager {
  private final List<X509Certificate> authorities;

  SignatureTrust(List<X509Certificate> authorities) {
    this.authorities = authorities;
  }

  private void check(X509Certificate[] chain) throws CertificateException {
    // The handshake proves only the first key. A certificate for another may have been copied.
    if (Arrays.stream(chain)
        .filter(shown -> shown.getPublicKey().equals(chain[0].getPublicKey()))
        .noneMatch(
            shown -> authorities.stream().anyMatch(authority -> hasSigned(authority, shown)))) {
      throw new CertificateException("it was not made from this cluster's secret");
    }
  }

  private static boolean hasSigned(X509Certificate authority, X509Certificate shown) {
    try {
      shown.verify(authority.getPublicKey());
      return true;
    } catch (GeneralSecurityException another) {
      return false;
    }
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return authorities.toArray(X509Certificate[]::new);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    check(chain);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    check(chain);
  }
}
