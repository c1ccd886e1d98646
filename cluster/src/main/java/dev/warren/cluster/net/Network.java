package dev.warren.cluster.net;

import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.LogEvents;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Owns this node's cluster port and its link sets. The control link set carries only pings, and
 * decides for all the others whether a node is reachable, directly or through a third node.
 */
public final class Network {
  private static final String CONTROL = "control";
  private static final long PING_MS = 250;
  private static final int PINGS_OF_SILENCE = 10;

  /**
   * Inbound links are pinged less often. A node's own pings show that it runs, so these only test
   * the link.
   */
  private static final int PINGS_PER_PING_BACK = 4;

  // Other link sets' loops may be busy for seconds, so their pings only detect a dead connection.
  private static final long LINK_PING_MS = 5_000;
  private static final int LINK_PINGS_OF_SILENCE = 6;

  /** What this node knows of another. Only the control loop changes it. */
  private static final class Peer {
    volatile InetSocketAddress address;
    volatile boolean forgotten;
    volatile boolean refusing;
    boolean heard;
    String reaches = "";
    @Nullable NodeLink diallingDirectly;
    @Nullable NodeLink diallingByRelay;

    Peer(InetSocketAddress address) {
      this.address = address;
    }
  }

  public final LinkSet control;
  final WarnOnce warnings = new WarnOnce();
  private final Platform platform;
  private final Supplier<Hello> hello;
  private final Map<String, Peer> peers = new ConcurrentSkipListMap<>();
  private final Map<String, LinkSet> linkSets = new ConcurrentSkipListMap<>();
  private volatile Function<String, LinkSet> linkSetFinder = name -> open(name, controlLoop());

  private long ticks;

  /** Opens nothing yet. */
  public Network(Platform platform, Supplier<Hello> hello) {
    this.platform = platform;
    this.hello = hello;
    control = new LinkSet(CONTROL, this, platform.newLoop("cluster"));
    control.offer(
        Service.GREET, none -> CompletableFuture.completedFuture(RecordCodec.toBytes(hello.get())));
    control.listen(
        new LinkSet.Listener() {
          @Override
          public void opened(NodeLink link) {
            controlChanged(link, true);
          }

          @Override
          public void closed(NodeLink link) {
            controlChanged(link, false);
          }
        });
  }

  private Loop controlLoop() {
    return control.loop();
  }

  /** Returns the link set of this name, and creates it on this loop if it is new. */
  public synchronized LinkSet open(String name, Loop loop) {
    return linkSets.computeIfAbsent(
        name,
        same -> {
          LinkSet linkSet = new LinkSet(name, this, loop);
          loop.repeat(LINK_PING_MS, () -> check(linkSet));
          return linkSet;
        });
  }

  private static void check(LinkSet linkSet) {
    linkSet.check("", true, LINK_PINGS_OF_SILENCE);
    for (NodeLink link : linkSet.inbound()) {
      if (!link.wasHeardLately()) {
        linkSet.silent(link.peer().name());
      }
    }
  }

  /** Sets the function that finds or creates the link set which an inbound connection asks for. */
  public void findLinkSetsWith(Function<String, LinkSet> opener) {
    linkSetFinder = opener;
  }

  LinkSet linkSet(String name) {
    return name.equals(CONTROL) ? control : linkSetFinder.apply(name);
  }

  public void listen(InetSocketAddress address) throws IOException {
    platform.listen(address, control.loop(), () -> new NodeLink(this, control, null, null));
    control.loop().repeat(PING_MS, this::tick);
  }

  /** Keeps a control link to this node from now on. */
  public void dial(String node, InetSocketAddress address) {
    Peer fresh = new Peer(address);
    Peer known = peers.putIfAbsent(node, fresh);
    if (known == null) {
      control.loop().execute(() -> dialIfNeeded(node, fresh));
    } else {
      known.address = address;
      known.forgotten = false;
    }
  }

  /** Asks which node is at an address. Completes with nothing if none answers. */
  public CompletableFuture<Optional<Hello>> inquire(InetSocketAddress address) {
    Inquiry inquiry = new Inquiry(control.loop());
    platform.connect(address, control.loop(), inquiry);
    return inquiry.answer;
  }

  /** Stops dialling a node that has left the cluster. Open connections are left to end. */
  public void forget(String node) {
    Peer known = peers.get(node);
    if (known != null) {
      known.forgotten = true;
    }
  }

  private void tick() {
    StringJoiner reached = new StringJoiner(" ");
    for (String node : peers.keySet()) {
      if (reachesDirectly(node)) {
        reached.add(node);
      }
    }
    control.check(reached.toString(), ++ticks % PINGS_PER_PING_BACK == 0, PINGS_OF_SILENCE);
    peers.forEach(
        (node, peer) -> {
          boolean wasHeard = peer.heard;
          peer.heard = hearsFrom(node);
          if (wasHeard && !peer.heard) {
            inEachLinkSet(linkSet -> linkSet.silent(node));
          }
          dialIfNeeded(node, peer);
        });
  }

  void pinged(String node, String reaches, LinkSet linkSet) {
    Peer peer = linkSet == control ? peers.get(node) : null;
    if (peer != null) {
      peer.reaches = reaches;
    }
  }

  private void dialIfNeeded(String node, Peer peer) {
    if (peer.forgotten || reachesDirectly(node)) {
      return;
    } else if (peer.diallingDirectly == null) {
      peer.diallingDirectly = connect(control, node, null);
    }
    if (!reaches(node) && peer.diallingByRelay == null) {
      List<String> relays =
          peers.entrySet().stream()
              .filter(
                  other ->
                      reachesDirectly(other.getKey())
                          && List.of(other.getValue().reaches.split(" ", -1)).contains(node))
              .map(Map.Entry::getKey)
              .toList();
      if (!relays.isEmpty()) {
        peer.diallingByRelay =
            connect(control, node, relays.get(platform.random().nextInt(relays.size())));
      }
    }
  }

  NodeLink connect(LinkSet linkSet, String node, @Nullable String relay) {
    NodeLink link = new NodeLink(this, linkSet, node, relay);
    platform.connect(
        Objects.requireNonNull(peers.get(relay == null ? node : relay)).address,
        linkSet.loop(),
        link);
    return link;
  }

  /**
   * Starts to relay a connection to another node, and returns the listener for the caller's frames.
   */
  Connection.Listener relay(Connection caller, String node, ByteBuf greeting) {
    Relay relay = new Relay(caller, greeting);
    Peer target = peers.get(node);
    if (target == null) {
      relay.closed(false);
    } else {
      platform.connect(target.address, control.loop(), relay);
    }
    return relay.callerSide;
  }

  private void controlChanged(NodeLink link, boolean opened) {
    String node = link.peer().name();
    if (!link.isOutbound()) {
      if (!opened) {
        inEachLinkSet(linkSet -> linkSet.closeFrom(node));
      }
      return;
    }
    if (opened) {
      Peer peer = Objects.requireNonNull(peers.get(node));
      NodeLink byRelay = peer.diallingByRelay;
      peer.refusing = false;
      peer.diallingByRelay = null;
      if (link.relay == null) {
        peer.diallingDirectly = null;
        if (byRelay != null) {
          byRelay.close();
        }
      }
      LogEvents.of("cluster.node_connected")
          .info(
              "Connected to node {}{}",
              node,
              link.relay == null ? "" : " through node " + link.relay);
    } else if (!reaches(node)) {
      LogEvents.of("cluster.node_lost").warn("Lost the connection to node {}", node);
    }
    if (opened || !reaches(node)) {
      inEachLinkSet(linkSet -> linkSet.redial(node));
    }
  }

  void dialEnded(LinkSet linkSet, NodeLink link, boolean wasOpen, boolean unanswered) {
    if (linkSet != control) {
      return;
    }
    String node = Objects.requireNonNull(link.dialled);
    Peer peer = Objects.requireNonNull(peers.get(node));
    if (wasOpen) {
      dialIfNeeded(node, peer);
    } else if (link == peer.diallingByRelay) {
      peer.diallingByRelay = null;
    } else if (link == peer.diallingDirectly) {
      peer.diallingDirectly = null;
      peer.refusing = !unanswered && !reaches(node);
      if (peer.refusing) {
        inEachLinkSet(each -> each.refused(node));
      }
    }
  }

  private void inEachLinkSet(Consumer<LinkSet> task) {
    linkSets.values().forEach(linkSet -> linkSet.loop().execute(() -> task.accept(linkSet)));
  }

  /** Returns whether this member is connected, and not another one with the same name. */
  public boolean reaches(Member member) {
    NodeLink link = control.to(member.name());
    return link != null && link.peer().id().equals(member.id());
  }

  public boolean reaches(String node) {
    return control.to(node) != null;
  }

  public boolean reachesDirectly(String node) {
    NodeLink link = control.to(node);
    return link != null && link.relay == null;
  }

  /** Returns whether the node has answered recent pings. */
  public boolean hearsFrom(String node) {
    return control.hearsFrom(node);
  }

  /** Returns whether the last try to reach this node was refused, as opposed to unanswered. */
  public boolean isRefusing(String node) {
    Peer peer = peers.get(node);
    return peer != null && peer.refusing;
  }

  Hello hello() {
    return hello.get();
  }
}
