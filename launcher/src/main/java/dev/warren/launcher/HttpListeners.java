package dev.warren.launcher;

import dev.warren.auth.oauth2.OpenIdClient;
import dev.warren.auth.oauth2.OpenIdOptions;
import dev.warren.broker.Broker;
import dev.warren.concurrent.LogEvents;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.launcher.settings.Management;
import dev.warren.launcher.settings.Prometheus;
import dev.warren.launcher.settings.Settings;
import dev.warren.launcher.settings.SignInKeys;
import dev.warren.management.HttpPort;
import dev.warren.management.ManagementServer;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.http.PortOptions;
import dev.warren.management.http.SignInOptions;
import dev.warren.management.metrics.MetricsEndpoint;
import dev.warren.server.tls.Tls;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens and closes the management and metrics ports that the settings ask for. */
final class HttpListeners {

  private final Management management;
  private final Prometheus prometheus;
  private final ManagementServer server;
  private final List<Tls> certificates = new ArrayList<>();

  private @Nullable OperatorFile operatorFile;

  HttpListeners(Broker broker, Links links, Mesh mesh, Settings settings, Path dataDir)
      throws IOException {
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
                signIn(settings.auth().signIn()),
                settings.keysInForce()));
  }

  private static SignInOptions signIn(SignInKeys keys) throws IOException {
    List<OpenIdClient> providers = new ArrayList<>();
    for (OpenIdOptions provider : keys.providers()) {
      providers.add(new OpenIdClient(provider));
    }
    return new SignInOptions(providers, keys.offersPassword(), keys.takesPasswords());
  }

  void open() throws IOException {
    for (HttpPort port :
        ports(prometheus.https().stream().toList(), prometheus.tcp(), prometheus.tcpOptions())) {
      var paths = new MetricsEndpoint.Options(prometheus.path(), prometheus.perObject());
      LogEvents.of("node.listening")
          .info(
              "Serving metrics{} on {}:{}",
              port.tls() == null ? "" : " over TLS",
              port.address().getHostString(),
              server.listenForScrapes(port, paths, prometheus.needsLogin()));
    }
    for (HttpPort port : ports(management.https(), management.tcp(), management.tcpOptions())) {
      LogEvents.of("node.listening")
          .info(
              "Listening for {} on {}:{}",
              port.tls() == null ? "HTTP" : "HTTPS",
              port.address().getHostString(),
              server.listen(port));
    }
    operatorFile = OperatorFile.writeIfWanted(server);
  }

  private List<HttpPort> ports(
      List<Management.Https> encrypted, Optional<InetSocketAddress> plain, PortOptions plainOptions)
      throws IOException {
    List<HttpPort> ports = new ArrayList<>();
    for (Management.Https https : encrypted) {
      Tls tls = Tls.open(https.tls());
      certificates.add(tls);
      ports.add(new HttpPort(https.address(), https.options(), tls));
    }
    plain.ifPresent(address -> ports.add(new HttpPort(address, plainOptions, null)));
    return ports;
  }

  void stop() {
    if (operatorFile != null) {
      operatorFile.delete();
    }
    server.close();
    certificates.forEach(Tls::close);
  }
}
