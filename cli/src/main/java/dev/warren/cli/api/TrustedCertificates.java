package dev.warren.cli.api;

import dev.warren.server.tls.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Builds a TLS context that trusts only the certificates in the given PEM files. */
final class TrustedCertificates {
  private TrustedCertificates() {}

  static SSLContext only(List<Path> pemFiles) throws IOException {
    try {
      List<X509Certificate> authorities = new ArrayList<>();
      for (Path file : pemFiles) {
        authorities.addAll(Tls.certificatesIn("the CA file", file));
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {Tls.trusting(authorities)}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot trust " + pemFiles + ": " + e.getMessage(), e);
    }
  }
}
