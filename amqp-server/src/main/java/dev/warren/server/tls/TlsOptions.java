package dev.warren.server.tls;

import io.netty.handler.ssl.ClientAuth;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The TLS settings of a listener.
 *
 * @param prefix of its keys in the settings, for errors to name them
 * @param caFile the authorities whose clients are trusted, and the rest of the server's chain
 * @param depth how many intermediate certificates a client's chain may have
 * @param protocols by their JDK names
 * @param ciphers by their OpenSSL or standard names; none means those with forward secrecy
 */
public record TlsOptions(
    String prefix,
    Path certFile,
    Path keyFile,
    String password,
    @Nullable Path caFile,
    ClientAuth clientAuth,
    int depth,
    Revocation revocation,
    List<String> protocols,
    List<String> ciphers,
    Duration handshakeTimeout) {

  public TlsOptions withoutClientAuth() {
    return new TlsOptions(
        prefix,
        certFile,
        keyFile,
        password,
        caFile,
        ClientAuth.NONE,
        depth,
        Revocation.NONE,
        protocols,
        ciphers,
        handshakeTimeout);
  }

  /** Leaves out the password. */
  @Override
  public String toString() {
    return "TLS with " + certFile;
  }
}
