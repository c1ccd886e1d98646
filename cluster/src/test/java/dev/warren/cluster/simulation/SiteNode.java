package dev.warren.cluster.simulation;

import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.standby.Site;
import dev.warren.broker.standby.Standby;
import dev.warren.broker.topology.Topology;
import dev.warren.cluster.net.Loop;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** What one run of a node adds when its cluster is a site: its {@link Standby} and a client. */
final class SiteNode {
  private static final long TICK_MS = 10;

  final Simulation site;
  final Topology topology;
  final NodeRuntime runtime;
  final Standby standby;
  final SiteClient client;

  /** The connection that it has dialled, or null. */
  SiteLine line;

  private final SimulatedProcess process;
  private final Loop loop;

  SiteNode(Simulation site, Node node, SiteModel model) {
    this.site = site;
    process = node.process();
    topology = node.topology();
    runtime = node.runtime();
    loop = process.newLoop("standby");
    client = new SiteClient(this, process, model);
    standby =
        new Standby(
            new Site(
                topology,
                runtime.topologyLog(),
                runtime.shards(),
                withSimulatedTimeouts(runtime.nodes()),
                () -> Instant.ofEpochMilli(site.nowMs()),
                loop),
            client::connections);
    loop.repeat(TICK_MS, standby::tick);
  }

  boolean lives() {
    return !process.isDead();
  }

  /** Whether it is the node that dials the other site. */
  boolean isChosen() {
    Nodes nodes = runtime.nodes();
    return nodes.hasMajority()
        && nodes.all().stream()
            .filter(Nodes.Status::running)
            .min(Comparator.comparing(Nodes.Status::draining).thenComparing(Nodes.Status::name))
            .filter(first -> first.name().equals(nodes.self()))
            .isPresent();
  }

  private Nodes withSimulatedTimeouts(Nodes nodes) {
    return (Nodes)
        Proxy.newProxyInstance(
            Nodes.class.getClassLoader(),
            new Class<?>[] {Nodes.class},
            (proxy, method, arguments) -> {
              Object result = method.invoke(nodes, arguments);
              return result instanceof CompletableFuture<?> answer
                  ? new TimedByLoop<>()
                      .completeAsync(() -> null, Runnable::run)
                      .thenCompose(now -> answer)
                  : result;
            });
  }

  /** The JDK's timeouts go by the real clock, and end on a thread of their own. */
  private final class TimedByLoop<T> extends CompletableFuture<T> {
    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
      return new TimedByLoop<>();
    }

    @Override
    public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
      loop.schedule(unit.toMillis(timeout), () -> completeExceptionally(new TimeoutException()));
      return this;
    }
  }
}
