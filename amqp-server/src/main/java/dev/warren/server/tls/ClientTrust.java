package dev.warren.server.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.X509TrustManager;

/** Verifies a client's certificate chain as the JDK does, and also limits its length. */
final class ClientTrust implements X509TrustManager {
  private final X509TrustManager jdk;
  private final TlsOptions options;

  ClientTrust(List<X509Certificate> authorities, TlsOptions options)
      throws GeneralSecurityException, IOException {
    this.jdk = Tls.trusting(authorities);
    this.options = options;
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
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
    jdk.checkClientTrusted(chain, authType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("a listener has no servers to trust");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return jdk.getAcceptedIssuers();
  }
}
