package dev.warren.server.tls;

import io.netty.handler.ssl.ResumableX509ExtendedTrustManager;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Verifies a client's certificate chain as the JDK does, limits its length, and checks revocation.
 */
final class ClientTrust extends X509ExtendedTrustManager
    implements ResumableX509ExtendedTrustManager {
  private final List<X509Certificate> authorities;
  private final X509ExtendedTrustManager jdk;
  private final TlsOptions options;
  private final RevocationCheck revocation;

  ClientTrust(List<X509Certificate> authorities, TlsOptions options, RevocationCheck revocation)
      throws GeneralSecurityException, IOException {
    this.authorities = authorities;
    this.jdk = (X509ExtendedTrustManager) Tls.trusting(authorities);
    this.options = options;
    this.revocation = revocation;
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    long intermediates =
        Arrays.stream(chain)
            .skip(1)
            .filter(link -> !link.getSubjectX500Principal().equals(link.getIssuerX500Principal()))
            .count();
    if (intermediates > options.depth()) {
      throw new CertificateException(
          "the client's chain is longer than " + options.prefix() + ".depth allows");
    }
    jdk.checkClientTrusted(chain, authType, engine);
    revocation.check(chain, authorities, true);
  }

  /** A resumed session shows no certificate anew. This runs on the event loop. */
  @Override
  public void resumeClientTrusted(X509Certificate[] chain, SSLEngine engine)
      throws CertificateException {
    revocation.check(chain, authorities, false);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return jdk.getAcceptedIssuers();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw unexpected();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw unexpected();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw unexpected();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw unexpected();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    throw unexpected();
  }

  @Override
  public void resumeServerTrusted(X509Certificate[] chain, SSLEngine engine)
      throws CertificateException {
    throw unexpected();
  }

  private static CertificateException unexpected() {
    return new CertificateException("a listener trusts only the clients of its engines");
  }
}
