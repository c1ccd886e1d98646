package dev.warren.server;

import dev.warren.broker.insight.Endpoint;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Describes a connection for operators. */
final class Endpoints {
  private Endpoints() {}

  static Endpoint of(Wire wire, Handshake handshake, String state) {
    return new Endpoint(
        wire.toString(),
        "AMQP 0-9-1",
        wire.localAddress.hostAddress(),
        wire.localAddress.port(),
        wire.peerAddress.hostAddress(),
        wire.peerAddress.port(),
        encryption(wire),
        handshake.mechanism,
        handshake.clientProperties,
        wire.input.frameMax,
        handshake.channelMax,
        handshake.heartbeatSeconds,
        state);
  }

  private static Endpoint.@Nullable Encryption encryption(Wire wire) {
    SSLSession tls = wire.tlsSession();
    if (tls == null) {
      return null;
    }
    X509Certificate shown = wire.clientCertificate();
    return new Endpoint.Encryption(
        tls.getProtocol(),
        tls.getCipherSuite(),
        shown == null ? null : shown.getSubjectX500Principal().getName(),
        shown == null ? null : shown.getIssuerX500Principal().getName(),
        shown == null
            ? null
            : shown.getNotBefore().toInstant() + " - " + shown.getNotAfter().toInstant());
  }
}
