package dev.warren.cluster;

import dev.warren.cluster.net.Network;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings with which a node finds its cluster and authenticates to it.
 *
 * @param nodes this node and others, by name. Their host names are looked up at each dial.
 * @param previousSecret another one that counts while the secret is being changed
 * @param discovery null if the other nodes are listed
 */
public record ClusterOptions(
    String name,
    Map<String, InetSocketAddress> nodes,
    String secret,
    @Nullable String previousSecret,
    @Nullable Discovery discovery) {
  private static final int MIN_SECRET_LENGTH = 16;
  private static final int MIN_DISTINCT_CHARACTERS = 5;

  /** The message for a secret that fails {@link #hasWeakSecret}. */
  public static final String WEAK_SECRET =
      "cluster.secret could be guessed: it needs at least %d characters, %d of them different. Make one with: openssl rand -base64 32"
          .formatted(MIN_SECRET_LENGTH, MIN_DISTINCT_CHARACTERS);

  public ClusterOptions(String name, Map<String, InetSocketAddress> nodes, String secret) {
    this(name, nodes, secret, null, null);
  }

  public ClusterOptions withPreviousSecret(@Nullable String previous) {
    return new ClusterOptions(name, nodes, secret, previous, discovery);
  }

  /** The secrets that this node proves and accepts, the current one first. */
  List<String> secrets() {
    return previousSecret == null || previousSecret.equals(secret)
        ? List.of(secret)
        : List.of(secret, previousSecret);
  }

  public boolean hasWeakSecret() {
    return secret.length() < MIN_SECRET_LENGTH
        || secret.chars().distinct().count() < MIN_DISTINCT_CHARACTERS;
  }

  public InetSocketAddress ownAddress() {
    return Objects.requireNonNull(nodes.get(name));
  }

  /** Returns where this node listens. A discovered node's own name may not be in DNS yet. */
  public InetSocketAddress listener() {
    return discovery == null ? ownAddress() : discovery.listener();
  }

  /** Opens this node's port, and dials the others. */
  void connect(Network network) throws IOException {
    network.listen(listener());
    nodes.forEach(
        (node, address) -> {
          if (!node.equals(name)) {
            network.dial(node, address);
          }
        });
  }

  @Override
  public String toString() {
    return "ClusterOptions[" + name + ", " + nodes + "]";
  }
}
