package dev.warren.launcher;

import dev.warren.broker.Broker;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.launcher.settings.Management;
import dev.warren.launcher.settings.Prometheus;
import dev.warren.launcher.settings.Settings;
import dev.warren.management.ManagementServer;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.metrics.MetricsEndpoint;
import dev.warren.server.tls.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens and closes the management and metrics ports that the settings ask for. */
final class HttpListeners {
  private static final Logger LOG = LoggerFactory.getLogger(HttpListeners.class);

  private final Management management;
  private final Prometheus prometheus;
  private final ManagementServer server;
  private final List<Tls> certificates = new ArrayList<>();

  private @Nullable OperatorFile operatorFile;

  HttpListeners(Broker broker, Links links, Mesh mesh, Settings settings, Path dataDir) {
    this.management = settings.management();
    this.prometheus = settings.prometheus();
    this.server =
        new ManagementServer(
            broker,
            links,
            mesh,
            new ManagementOptions(
                Warren.version(),
                settings.identity().clusterName(),
                settings.labels().nodeTags(),
                dataDir,
                settings.access().loopbackUsers(),
                management.maxBodyBytes(),
                management.loginTimeout(),
                management.pathPrefix(),
                management.maxConnections(),
                management.headers(),
                management.restrictions(),
                management.stats(),
                settings.keysInForce()));
  }

  void open() throws IOException {
    for (Management.Https https : management.https()) {
      Tls tls = Tls.open(https.tls());
      certificates.add(tls);
      LOG.info(
          "Listening for HTTPS on {}:{}",
          https.address().getHostString(),
          server.listen(https.address(), https.options(), tls::newHandler, tls::expiry));
    }
    if (prometheus.tcp().isPresent()) {
      InetSocketAddress address = prometheus.tcp().get();
      var paths = new MetricsEndpoint.Options(prometheus.path(), prometheus.perObject());
      LOG.info(
          "Serving metrics on {}:{}",
          address.getHostString(),
          server.listenForScrapes(address, prometheus.tcpOptions(), paths));
    }
    if (management.tcp().isPresent()) {
      InetSocketAddress address = management.tcp().get();
      LOG.info(
          "Listening for HTTP on {}:{}",
          address.getHostString(),
          server.listen(address, management.tcpOptions()));
    }
    operatorFile = OperatorFile.writeIfWanted(server);
  }

  void stop() {
    if (operatorFile != null) {
      operatorFile.delete();
    }
    server.close();
    certificates.forEach(Tls::close);
  }
}
