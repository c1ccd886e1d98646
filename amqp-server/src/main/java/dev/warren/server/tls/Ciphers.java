package dev.warren.server.tls;

import io.netty.handler.ssl.CipherSuiteConverter;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Chooses cipher suites among those that the JDK enables. */
final class Ciphers {
  private Ciphers() {}

  /**
   * Returns the suites configured by OpenSSL or standard name, or by default those with forward
   * secrecy.
   */
  static List<String> choose(String prefix, List<String> asked)
      throws GeneralSecurityException, IOException {

    SSLContext jdk = SSLContext.getInstance("TLS");
    jdk.init(null, new TrustManager[0], null);
    List<String> known = List.of(jdk.getDefaultSSLParameters().getCipherSuites());
    if (asked.isEmpty()) {
      return known.stream().filter(name -> name.matches("TLS_(AES|CHACHA20|ECDHE)_.*")).toList();
    }
    List<String> usable =
        asked.stream()
            .map(name -> known.contains(name) ? name : CipherSuiteConverter.toJava(name, "TLS"))
            .filter(name -> name != null && known.contains(name))
            .toList();
    if (usable.isEmpty()) {
      throw new IOException(prefix + ".ciphers names no cipher suite that this JDK offers");
    }
    return usable;
  }
}
