package dev.warren.launcher;

import com.sun.management.OperatingSystemMXBean;
import dev.warren.broker.Broker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.events.Events;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClientLimits;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.node.SingleNode;
import dev.warren.broker.report.ProcessReport;
import dev.warren.broker.salvage.SetAsideErasure;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.cli.terminal.OneLine;
import dev.warren.cluster.Cluster;
import dev.warren.cluster.ClusterOptions;
import dev.warren.cluster.GroupLayout;
import dev.warren.federation.link.DefaultSiteName;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.federation.mesh.MeshPeers;
import dev.warren.federation.migration.Migrations;
import dev.warren.federation.shovel.Shovels;
import dev.warren.federation.upstream.Federation;
import dev.warren.federation.webhook.Webhooks;
import dev.warren.launcher.settings.EventKeys;
import dev.warren.launcher.settings.KeyFiles;
import dev.warren.launcher.settings.MeshKeys;
import dev.warren.launcher.settings.Settings;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.MasterKeys;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the modules into one running broker, and starts and stops them in order. */
final class Node implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);

  /** Shards take the other half of the cores. */
  private static final int EVENT_LOOPS =
      Math.max(1, Runtime.getRuntime().availableProcessors() / 2);

  private final Broker broker;
  private final Vertx vertx;
  private final AmqpListeners listeners;
  private final Links links;
  private final Mesh mesh;
  private final Shovels shovels;
  private final MeshPeers meshPeers;
  private final HttpListeners http;
  private final StandbySite standby;

  private Node(Broker broker, Settings settings, Path dataDir) throws IOException {
    this.broker = broker;
    this.vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(EVENT_LOOPS)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
    this.listeners = new AmqpListeners(vertx, broker, settings, EVENT_LOOPS);
    this.links =
        new Links(
            vertx,
            broker,
            settings.identity().clusterName(),
            new LoopbackUsers(settings.access().loopbackUsers()),
            settings.linkDefaults().tls());
    this.shovels = new Shovels(links, broker.topology(), settings.linkDefaults().predeclared());
    links.supply(() -> Federation.links(broker.topology()));
    links.supply(Webhooks.in(broker.topology())::all);
    links.supply(Migrations.in(broker.topology())::all);
    this.standby = new StandbySite(vertx, broker, settings);
    this.mesh = new Mesh(broker);
    this.http = new HttpListeners(broker, links, mesh, settings, dataDir);
    this.meshPeers = new MeshPeers(links, broker.topology(), mesh);
  }

  static Broker openBroker(Settings settings, Path dataDir, KeyFiles keyFiles) throws IOException {
    SingleNode.requireFinished(dataDir);
    return openUnfinished(settings, dataDir, keyFiles);
  }

  /** As {@link #openBroker}, for the command that is making this directory. */
  static Broker openUnfinished(Settings settings, Path dataDir, KeyFiles keyFiles)
      throws IOException {
    try {
      return Broker.open(
          brokerOptions(settings, dataDir, keyFiles.read()),
          runtimeFactory(settings),
          e -> halt(e, dataDir));
    } catch (DamagedJournalException e) {
      throw new IOException(e.getMessage() + ". " + JournalCommand.advice(dataDir), e);
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  static Node start(Settings settings, Path dataDir) throws IOException {
    Broker broker = openBroker(settings, dataDir, settings.keyFiles());
    Node node = new Node(broker, settings, dataDir);
    try {
      settings
          .identity()
          .cluster()
          .map(ClusterOptions::listener)
          .ifPresent(
              own ->
                  broker
                      .monitoring()
                      .listening(
                          new ProcessReport.Listener(
                              "clustering", own.getHostString(), own.getPort(), true)));
      AuthBackends.install(broker, settings.auth());
      DefaultSiteName.ensure(broker, settings.identity().firstNodeName()).join();
      node.standby.takeRole();
      if (!node.standby.hasPrimarysDefinitions()) {
        InitialDefinitions.apply(broker, settings, dataDir);
      }
      startEvents(broker, settings.events());
      node.listeners.readCertificates();
      node.joinMesh(settings.identity().clusterName(), settings.mesh());
      node.standby.dial();
      broker
          .erasures()
          .addPlace(
              ErasureRecord.SET_ASIDE,
              new SetAsideErasure(broker.directory(), new GroupLayout(), broker.topology()));
      broker.erasures().start();
      node.http.open();
      node.listeners.open();
      node.shovels.replaceStatic(settings.shovels()).join();
      node.links.start();
    } catch (IOException e) {
      node.close();
      throw e;
    }
    return node;
  }

  private static void startEvents(Broker broker, EventKeys keys) {
    Events events = broker.services().events();
    events.start(keys.events(), broker.topologyLog(), broker.nodes()).join();
    if (keys.events().logVhost() != null) {
      ConsoleLog.copyTo(new ExchangeLog(events, keys.logLevel(), keys.logAsJson()));
    }
  }

  Broker broker() {
    return broker;
  }

  void joinMesh(String site, MeshKeys keys) {
    mesh.site().acceptErasures(keys.acceptErasures());
    mesh.site().configure(site, keys.exchanges().orElse(null));
    meshPeers.replaceStatic(keys.peers()).join();
  }

  Shovels shovels() {
    return shovels;
  }

  private static NodeRuntime.Factory runtimeFactory(Settings settings) {
    ClusterOptions cluster = settings.identity().cluster().orElse(null);
    if (cluster == null) {
      return SingleNode::new;
    }

    return resources -> Cluster.join(cluster, resources);
  }

  /** Halts the JVM without an orderly stop, since nothing may be confirmed after a failed sync. */
  private static void halt(Throwable failure, Path dataDir) {
    if (failure instanceof DamagedJournalException) {
      String advice = JournalCommand.advice(dataDir);
      System.err.println(
          "warren: stopping at once: " + OneLine.of(failure.getMessage() + ". " + advice));
    } else if (failure instanceof IOException || failure instanceof UncheckedIOException) {
      System.err.println("warren: stopping at once: " + OneLine.of(failure.toString()));
    } else {
      LOG.error("Stopping at once", failure);
    }
    Runtime.getRuntime().halt(1);
  }

  private static BrokerOptions brokerOptions(Settings settings, Path dataDir, MasterKeys keys) {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return new BrokerOptions(
        settings.identity().nodeName(),
        dataDir,
        settings.queues().shards(),
        new ClientLimits(
            settings.protocol().maxMessageBytes(),
            settings.queues().consumerTimeout().toMillis(),
            settings.rules()),
        settings.alarms().diskFreeLimit().bytes(memory),
        settings.alarms().memoryHighWatermark().bytes(memory),
        settings.events().interceptors(),
        keys);
  }

  @Override
  public void close() throws IOException {
    standby.stop();
    http.stop();
    links.stop();
    listeners.stop();
    broker.close();
    vertx.close().await();
  }
}
