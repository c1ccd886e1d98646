package dev.warren.cluster.net;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This node's connections for one purpose, such as one shard, and the loop that serves them.
 * Traffic in one link set never waits behind another's. A node dials each node that it has requests
 * for, and the answers return on that link.
 */
public final class LinkSet {
  /** Is called on the link set's loop. */
  public interface Listener {
    default void opened(NodeLink link) {}

    default void closed(NodeLink link) {}

    /** The frame is released after the call. */
    default void received(NodeLink link, NodeLink.Topic topic, ByteBuf frame) {}

    /** A node's port has refused a connection, so its process may be gone. */
    default void refused(String node) {}

    /** A node has stopped answering pings. */
    default void silent(String node) {}
  }

  private static final long REDIAL_MS = 100;

  final String name;
  private final Network network;
  private final Loop loop;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final Map<Service, Function<byte[], CompletableFuture<byte[]>>> services =
      new ConcurrentHashMap<>();
  private final Map<String, NodeLink> outbound = new ConcurrentHashMap<>();
  private final Map<String, NodeLink> inbound = new ConcurrentHashMap<>();
  private final Set<String> wanted = ConcurrentHashMap.newKeySet();
  private final Map<String, NodeLink> dialling = new HashMap<>();

  LinkSet(String name, Network network, Loop loop) {
    this.name = name;
    this.network = network;
    this.loop = loop;
  }

  public Loop loop() {
    return loop;
  }

  public void listen(Listener listener) {
    listeners.add(listener);
  }

  public void ignore(Listener listener) {
    listeners.remove(listener);
  }

  /** Answers a service's calls. The function runs on the link set's loop. */
  public void offer(Service service, Function<byte[], CompletableFuture<byte[]>> answer) {
    services.put(service, answer);
  }

  /** Keeps a link to this node whenever it can be reached. */
  public void dial(String node) {
    if (!node.equals(network.hello().member().name()) && wanted.add(node)) {
      loop.execute(() -> connect(node));
    }
  }

  /** Returns the link that this node has dialled. Any thread may ask. */
  public @Nullable NodeLink to(String node) {
    return outbound.get(node);
  }

  /** As {@link #to}, but returns null if the node at the other end now has another peer id. */
  public @Nullable NodeLink toPeer(String peerId) {
    NodeLink link = to(Member.nameOf(peerId));
    return link != null && link.peer().peerId().equals(peerId) ? link : null;
  }

  public boolean hasLinkFrom(String node) {
    return inbound.containsKey(node);
  }

  /** Returns the links that other nodes have dialled. Any thread may ask. */
  public List<NodeLink> inbound() {
    return List.copyOf(inbound.values());
  }

  /**
   * Fails with an {@link IOException} if there is no link, if it closes, or if the other side
   * fails.
   */
  public CompletableFuture<byte[]> call(String node, Service service, byte[] request) {
    CompletableFuture<byte[]> reply = new CompletableFuture<>();
    loop.execute(
        () -> {
          NodeLink link = to(node);
          if (link == null) {
            reply.completeExceptionally(new IOException("node " + node + " cannot be reached"));
          } else {
            link.call(service, request, reply);
          }
        });
    return reply;
  }

  private void connect(String node) {
    NodeLink control = network.control.to(node);
    if (control != null
        && wanted.contains(node)
        && to(node) == null
        && !dialling.containsKey(node)) {
      dialling.put(node, network.connect(this, node, control.relay));
    }
  }

  /** Closes the link to a node and dials again, because the route to it has changed or ended. */
  void redial(String node) {
    Stream.of(dialling.get(node), to(node)).filter(Objects::nonNull).forEach(NodeLink::close);
    connect(node);
  }

  void closeFrom(String node) {
    NodeLink link = inbound.get(node);
    if (link != null) {
      link.close();
    }
  }

  void opened(NodeLink link) {
    String node = link.peer().name();
    Map<String, NodeLink> links = link.isOutbound() ? outbound : inbound;
    NodeLink replaced = links.put(node, link);
    dialling.remove(node, link);
    if (replaced != null) {
      // The other node has abandoned the old link. Listeners hear of that before the new one.
      replaced.close();
    }
    listeners.forEach(listener -> listener.opened(link));
  }

  void closed(NodeLink link, boolean wasOpen, boolean unanswered) {
    if (wasOpen) {
      (link.isOutbound() ? outbound : inbound).remove(link.peer().name(), link);
      listeners.forEach(listener -> listener.closed(link));
    }
    String node = link.dialled;
    if (node != null) {
      dialling.remove(node, link);
      network.dialEnded(this, link, wasOpen, unanswered);
      loop.schedule(wasOpen ? 0 : REDIAL_MS, () -> connect(node));
    }
  }

  void received(NodeLink link, NodeLink.Topic topic, ByteBuf frame) {
    for (Listener listener : listeners) {
      listener.received(link, topic, frame);
    }
  }

  void refused(String node) {
    listeners.forEach(listener -> listener.refused(node));
  }

  CompletableFuture<byte[]> serve(Service service, byte[] request) {
    var answer = services.get(service);
    return answer == null
        ? CompletableFuture.failedFuture(new IOException(service + " is not offered yet"))
        : CompletableFuture.completedFuture(request).thenCompose(answer);
  }

  void silent(String node) {
    listeners.forEach(listener -> listener.silent(node));
  }

  /**
   * Returns whether this node has heard from another within the last checks. Any thread may ask.
   */
  boolean hearsFrom(String node) {
    NodeLink from = inbound.get(node);
    NodeLink to = outbound.get(node);
    return to != null && (to.wasHeardLately() || (from != null && from.wasHeardLately()));
  }

  /** Closes silent links and pings the rest, the inbound ones only if {@code pingsInbound}. */
  void check(String ping, boolean pingsInbound, int maxSilentChecks) {
    for (NodeLink link : outbound.values()) {
      link.check(ping, maxSilentChecks);
    }
    for (NodeLink link : inbound.values()) {
      link.check(pingsInbound ? ping : null, maxSilentChecks);
    }
  }
}
