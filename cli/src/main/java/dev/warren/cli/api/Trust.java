package dev.warren.cli.api;

import dev.warren.server.tls.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Which servers HTTPS believes. */
final class Trust {
  private Trust() {}

  static SSLContext only(List<Path> pemFiles) throws IOException {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Path file : pemFiles) {
        for (X509Certificate certificate : Tls.certificatesIn("the CA file", file)) {
          store.setCertificateEntry("trusted-" + store.size(), certificate);
        }
      }
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot trust " + pemFiles + ": " + e.getMessage(), e);
    }
  }
}
