package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Real nodes named n1, n2 and so on. Each reaches each other through a {@link Proxy} of its own.
 */
public final class WarrenCluster implements AutoCloseable {
  public static final String SECRET = "only-the-nodes-of-this-test-know-this";

  private record Pair(WarrenProcess from, WarrenProcess to) {}

  private final List<WarrenProcess> nodes = new ArrayList<>();
  private final List<Integer> ports = new ArrayList<>();
  private final Map<Pair, Proxy> proxies = new HashMap<>();

  /** Nodes that list each other, not yet started. */
  public static WarrenCluster of(int size) throws IOException {
    var cluster = new WarrenCluster();
    IntStream.range(0, size).forEach(i -> cluster.add(WarrenProcesses.create()));
    for (WarrenProcess node : cluster.nodes) {
      cluster.configure(node, SECRET);
    }
    return cluster;
  }

  private void add(WarrenProcess node) {
    nodes.add(node);
    ports.add(WarrenProcess.freePort());
  }

  /** A node that lists the present ones, which do not list it. It is not yet started. */
  public WarrenProcess newcomer(String secret) throws IOException {
    WarrenProcess node = WarrenProcesses.create();
    add(node);
    configure(node, secret);
    return node;
  }

  private void configure(WarrenProcess node, String secret) throws IOException {
    node.withSettings("node.name = " + nameOf(node), "cluster.secret = " + secret);
    for (WarrenProcess other : nodes) {
      int port = clusterPort(other);
      if (!other.equals(node)) {
        var proxy = new Proxy(port);
        proxies.put(new Pair(node, other), proxy);
        port = proxy.port();
      }
      node.withSettings("cluster.nodes." + nameOf(other) + " = 127.0.0.1:" + port);
    }
  }

  public WarrenCluster start() throws IOException {
    start(nodes);
    return this;
  }

  /** Starts these nodes together, since one alone may have no majority. */
  public void start(Collection<WarrenProcess> some) throws IOException {
    for (WarrenProcess node : some) {
      node.launch();
    }
    for (WarrenProcess node : some) {
      assertThat(node.awaitPortOrExit()).as("%s starts:%n%s", nameOf(node), node.output()).isTrue();
    }
  }

  /** Waits until a node counts towards every majority, so that another may fail. */
  public void awaitVotes(WarrenProcess node) {
    eventually()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(node.output()).contains("has a vote in all of its groups"));
  }

  public List<WarrenProcess> nodes() {
    return List.copyOf(nodes);
  }

  /** Counting from 1, as the names do. */
  public WarrenProcess node(int number) {
    return nodes.get(number - 1);
  }

  public String nameOf(WarrenProcess node) {
    return "n" + (nodes.indexOf(node) + 1);
  }

  public int clusterPort(WarrenProcess node) {
    return ports.get(nodes.indexOf(node));
  }

  /** Loses what these nodes send to the rest, what the rest send to them, or both. */
  public void partition(Collection<WarrenProcess> side, boolean outgoing, boolean incoming) {
    proxies.forEach(
        (pair, proxy) -> {
          if (side.contains(pair.from) && !side.contains(pair.to)) {
            proxy.swallow(outgoing, incoming);
          } else if (side.contains(pair.to) && !side.contains(pair.from)) {
            proxy.swallow(incoming, outgoing);
          }
        });
  }

  public void heal() {
    proxies.values().forEach(proxy -> proxy.swallow(false, false));
  }

  public void printEveryOutput() throws IOException {
    for (WarrenProcess node : nodes) {
      node.printEveryOutput();
    }
  }

  @Override
  public void close() throws IOException {
    for (WarrenProcess node : nodes) {
      node.close();
    }
    for (Proxy proxy : proxies.values()) {
      proxy.close();
    }
  }

  /**
   * Has this node lead the queue, by draining the others for a moment. That closes their clients.
   */
  public void leadFrom(WarrenProcess node, String queue) {
    BooleanSupplier leads =
        () ->
            node.api()
                .read("/api/queues/%2F/" + queue)
                .path("leader")
                .asText()
                .equals(nameOf(node));
    if (!leads.getAsBoolean()) {
      List<String> drains =
          nodes.stream()
              .filter(other -> !other.equals(node))
              .map(other -> "/api/nodes/" + nameOf(other) + "/drain")
              .toList();
      eventually(() -> drains.forEach(drain -> node.api().put(drain, "").expect(204)));
      eventually().until(leads::getAsBoolean);
      drains.forEach(drain -> node.api().delete(drain).expect(204));
    }
  }

  /** The relays that this node dials, or that others dial it through. */
  public List<Proxy> proxiesOf(WarrenProcess node, boolean outgoing) {
    return proxies.entrySet().stream()
        .filter(each -> node.equals(outgoing ? each.getKey().from : each.getKey().to))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Loses all between these two, which both still reach the rest. */
  public void separate(WarrenProcess one, WarrenProcess other) {
    proxies.get(new Pair(one, other)).swallow(true, true);
    proxies.get(new Pair(other, one)).swallow(true, true);
  }
}
