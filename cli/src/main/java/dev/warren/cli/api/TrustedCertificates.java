package dev.warren.cli.api;

import dev.warren.server.tls.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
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

  /** Returns a file's certificates as the {@code cacerts} of a link's URI, and none of its keys. */
  static String encode(Path pemFile) throws IOException {
    List<String> encoded = new ArrayList<>();
    for (X509Certificate each : Tls.certificatesIn("the CA file", pemFile)) {
      try {
        encoded.add(Base64.getEncoder().encodeToString(each.getEncoded()));
      } catch (CertificateEncodingException e) {
        throw new IOException("cannot trust " + pemFile + ": " + e.getMessage(), e);
      }
    }
    return String.join(",", encoded);
  }
}
