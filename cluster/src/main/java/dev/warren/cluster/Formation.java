package dev.warren.cluster;

import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.Hello;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.NettyPlatform;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.NodeLink;
import dev.warren.cluster.net.Service;
import dev.warren.codec.record.RecordCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds or creates the cluster for a node that has none yet. The node joins the cluster of any
 * listed or discovered node that has one. If all answer and none has, the first by name creates it,
 * unless one of them was a member before: an empty cluster would have the default user again.
 */
final class Formation {
  private static final Logger LOG = LoggerFactory.getLogger(Formation.class);
  private static final long TIMEOUT_MS = 2_000;
  private static final long LINGER_MS = 300;
  private static final long SEARCH_MS = 5_000;

  private final ClusterOptions options;
  private final Hello own;
  private final Network network;
  private final Founders founders;
  private final SortedMap<String, Hello> hellos = new TreeMap<>();
  private final List<String> silent = new ArrayList<>();

  private Formation(ClusterOptions options, Hello own, Network network) {
    this.options = options;
    this.own = own;
    this.network = network;
    founders = new Founders(options, network);
  }

  static ClusterOrigin run(
      ClusterOptions options, Hello own, NettyPlatform platform, NodeIdentity identity)
      throws IOException {
    AtomicReference<Hello> hello = new AtomicReference<>(own);
    try (platform) {
      Network network = new Network(platform, () -> Objects.requireNonNull(hello.get()));
      Formation formation = new Formation(options, own, network);
      options.connect(network);
      ClusterOrigin origin = formation.await();
      identity.join(origin);
      hello.set(Hello.ofMember(own.member(), origin));
      // Let the nodes that are asking learn of the cluster now, so that all start together.
      LifecycleWaits.awaitAtMost(
          LINGER_MS, () -> network.control.inbound().stream().allMatch(NodeLink::peerHasJoined));
      return origin;
    }
  }

  private ClusterOrigin await() throws IOException {
    // A cluster that has a weak secret already must still be able to replace a node.
    if (options.hasWeakSecret()
        && !LifecycleWaits.awaitAtMost(
            SEARCH_MS, () -> greetAll() && originOfOthers().isPresent())) {
      throw new IOException(
          "no running cluster answered, and a new one is refused, since "
              + ClusterOptions.WEAK_SECRET);
    }
    LifecycleWaits.await(this::greetAll, this::reportWait);
    ClusterOrigin origin = originOfOthers().orElse(null);
    if (origin != null) {
      if (own.hasOwnData()
          && !(origin.seeder().equals(options.name())
              && origin.peerIds().contains(own.member().peerId()))) {
        throw new IOException(
            "this node has data of its own, and its cluster has formed without that. Export its definitions, move its messages, and start it with an empty data directory");
      }
      return origin;
    }
    List<String> withData =
        hellos.keySet().stream()
            .filter(node -> Objects.requireNonNull(hellos.get(node)).hasOwnData())
            .toList();
    if (withData.size() > 1) {
      throw new IOException(
          "only one node may bring its data into a new cluster, and these have some: "
              + String.join(", ", withData));
    }
    List<Member> members = hellos.values().stream().map(Hello::member).toList();
    LOG.info("Founding a cluster of {}", String.join(", ", hellos.keySet()));
    return new ClusterOrigin(
        UUID.randomUUID().toString(),
        members,
        withData.isEmpty() ? options.name() : withData.get(0));
  }

  /**
   * Asks each node for its hello, and returns whether this node can now join or create a cluster.
   */
  private boolean greetAll() {
    hellos.clear();
    hellos.put(options.name(), own);
    silent.clear();
    for (String node : founders.refresh()) {
      byte[] reply = ask(node, Service.GREET);
      if (reply.length > 0) {
        hellos.put(node, RecordCodec.fromBytes(reply, Hello.class));
      } else if (!node.equals(options.name())) {
        silent.add(node);
      }
    }
    return originOfOthers().isPresent()
        || (silent.isEmpty()
            && hellos.firstKey().equals(options.name())
            && formerMembers().isEmpty()
            && obstacle() == null);
  }

  private @Nullable String obstacle() {
    return founders.obstacle(node -> ask(node, Service.LIST_FOUNDERS));
  }

  /** Returns an empty reply if the node gives none. */
  private byte[] ask(String node, Service service) {
    byte[] nothing = new byte[0];
    return network.reaches(node)
        ? network
            .control
            .call(node, service, nothing)
            .exceptionally(lost -> nothing)
            .completeOnTimeout(nothing, TIMEOUT_MS, TimeUnit.MILLISECONDS)
            .join()
        : nothing;
  }

  private List<String> formerMembers() {
    return hellos.values().stream()
        .filter(Hello::wasMember)
        .map(hello -> hello.member().name())
        .toList();
  }

  private void reportWait() {
    String obstacle = silent.isEmpty() ? obstacle() : null;
    if (formerMembers().isEmpty() && obstacle != null) {
      LOG.info("Waiting to form the cluster: {}", obstacle);
    } else if (formerMembers().isEmpty()) {
      LOG.info("Waiting for {} to form the cluster", missing());
    } else {
      LOG.error(
          "Waiting for a node that still has the cluster's data, since {} set damaged data aside. If none has it, restore a backup. To found a new, empty cluster instead, delete each node's cluster.damaged-* directory and restart it",
          String.join(", ", formerMembers()));
    }
  }

  private Optional<ClusterOrigin> originOfOthers() {
    return hellos.values().stream().map(Hello::origin).filter(Objects::nonNull).findFirst();
  }

  private String missing() {

    return silent.isEmpty() ? hellos.firstKey() : String.join(", ", silent);
  }
}
