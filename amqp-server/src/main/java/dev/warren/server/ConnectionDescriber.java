package dev.warren.server;

import dev.warren.broker.report.ConnectionInfo;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Describes a connection for operators. */
final class ConnectionDescriber {
  private ConnectionDescriber() {}

  static ConnectionInfo of(SocketIo socket, Handshake handshake, String state) {
    return new ConnectionInfo(
        socket.toString(),
        handshake.protocol,
        handshake.host,
        socket.localAddress.port(),
        handshake.peerHost,
        socket.peerAddress.port(),
        encryption(socket),
        handshake.mechanism,
        handshake.clientProperties,
        socket.input.frameMax,
        handshake.channelMax,
        handshake.heartbeatSeconds,
        state);
  }

  private static ConnectionInfo.@Nullable Encryption encryption(SocketIo socket) {
    SSLSession tls = socket.tlsSession();
    if (tls == null) {
      return null;
    }
    X509Certificate shown = socket.clientCertificate();
    return new ConnectionInfo.Encryption(
        tls.getProtocol(),
        tls.getCipherSuite(),
        shown == null ? null : shown.getSubjectX500Principal().getName(),
        shown == null ? null : shown.getIssuerX500Principal().getName(),
        shown == null
            ? null
            : shown.getNotBefore().toInstant() + " - " + shown.getNotAfter().toInstant());
  }
}
