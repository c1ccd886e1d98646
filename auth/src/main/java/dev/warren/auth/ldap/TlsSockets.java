package dev.warren.auth.ldap;

import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.util.ssl.HostNameSSLSocketVerifier;
import com.unboundid.util.ssl.SSLSocketVerifier;
import dev.warren.server.tls.DiallingTls;
import io.netty.handler.ssl.JdkSslContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Makes client sockets with the configured versions, ciphers and server name. */
final class TlsSockets extends SSLSocketFactory {
  private final SSLSocketFactory jdk;
  private final SSLParameters parameters;
  private final int timeoutMs;

  TlsSockets(DiallingTls tls, @Nullable String serverName, int timeoutMs) throws IOException {
    this.timeoutMs = timeoutMs;
    JdkSslContext context = tls.jdkContext();
    jdk = context.context().getSocketFactory();
    parameters =
        new SSLParameters(
            context.cipherSuites().toArray(String[]::new), tls.protocols().toArray(String[]::new));
    if (serverName != null) {
      parameters.setServerNames(List.of(new SNIHostName(serverName)));
    }
  }

  /** The SDK checks a certificate's names only if it is given this. */
  static SSLSocketVerifier nameCheck(@Nullable String serverName) {
    HostNameSSLSocketVerifier names = new HostNameSSLSocketVerifier(true, false);
    return new SSLSocketVerifier() {
      @Override
      public void verifySSLSocket(String host, int port, SSLSocket socket) throws LDAPException {
        names.verifySSLSocket(Objects.requireNonNullElse(serverName, host), port, socket);
      }
    };
  }

  private Socket configured(Socket socket) throws IOException {
    // The SDK's timeouts do not cover the handshake, where a silent server would keep a thread for
    // good.
    socket.setSoTimeout(timeoutMs);
    ((SSLSocket) socket).setSSLParameters(parameters);
    return socket;
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return parameters.getCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return jdk.getSupportedCipherSuites();
  }

  @Override
  public Socket createSocket() throws IOException {
    return configured(jdk.createSocket());
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    return configured(jdk.createSocket(plain, host, port, autoClose));
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return configured(jdk.createSocket(host, port));
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return configured(jdk.createSocket(host, port, local, localPort));
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return configured(jdk.createSocket(host, port));
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return configured(jdk.createSocket(host, port, local, localPort));
  }
}
