package dev.warren.launcher;

import dev.warren.amqp10.Amqp10Protocol;
import dev.warren.broker.Broker;
import dev.warren.concurrent.LogEvents;
import dev.warren.launcher.settings.Listeners;
import dev.warren.launcher.settings.Settings;
import dev.warren.server.AmqpServer;
import dev.warren.server.ServerOptions;
import dev.warren.server.tls.Tls;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServerOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Opens and closes the AMQP ports that the settings ask for. */
final class AmqpListeners {

  private final Listeners listeners;
  private final AmqpServer server;
  private @Nullable Tls tls;

  AmqpListeners(Vertx vertx, Broker broker, Settings settings, int eventLoops) {
    this.listeners = settings.listeners();
    this.server =
        new AmqpServer(
            vertx,
            broker,
            serverOptions(settings),
            new Amqp10Protocol(
                settings.firstStart().vhost(),
                settings.protocol().sessionMax(),
                settings.protocol().linkMax()),
            eventLoops);
  }

  /** Runs before any port opens, so that none does if a certificate is wrong. */
  void readCertificates() throws IOException {
    if (listeners.tls().isPresent()) {
      tls = Tls.open(listeners.tls().get());
    }
  }

  void open() throws IOException {
    for (InetSocketAddress address : listeners.ssl()) {
      int port = server.listen(socketOptions(address), tls, listeners.proxyProtocol());
      LogEvents.of("node.listening")
          .info("Listening for AMQP 0-9-1 over TLS on {}:{}", address.getHostString(), port);
    }
    for (InetSocketAddress address : listeners.tcp()) {
      int port = server.listen(socketOptions(address), null, listeners.proxyProtocol());
      LogEvents.of("node.listening")
          .info("Listening for AMQP 0-9-1 on {}:{}", address.getHostString(), port);
    }
  }

  private NetServerOptions socketOptions(InetSocketAddress address) {
    NetServerOptions socket =
        new NetServerOptions()
            .setHost(address.getHostString())
            .setPort(address.getPort())
            .setAcceptBacklog(listeners.backlog())
            .setTcpNoDelay(listeners.noDelay())
            .setTcpKeepAlive(listeners.keepAlive());
    listeners.sendBufferBytes().ifPresent(socket::setSendBufferSize);
    listeners.receiveBufferBytes().ifPresent(socket::setReceiveBufferSize);
    return socket;
  }

  /** Closes every client's connection. */
  void stop() {
    server.stop();
    if (tls != null) {
      tls.close();
    }
  }

  private static ServerOptions serverOptions(Settings settings) {
    return new ServerOptions(
        settings.protocol().heartbeatSeconds(),
        settings.protocol().frameMaxBytes(),
        settings.protocol().channelMax(),
        settings.protocol().connectionMax(),
        settings.protocol().handshakeTimeout(),
        settings.protocol().reverseDnsLookups(),
        settings.access().mechanisms(),
        settings.access().anonymous().orElse(null),
        settings.access().loopbackUsers(),
        settings.access().certificateName(),
        settings.identity().clusterName(),
        Warren.version(),
        settings.labels().serverProperties());
  }
}
