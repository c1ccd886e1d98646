package dev.warren.federation.mesh;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.topology.MeshSubscription;
import dev.warren.codec.record.RecordCodec;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/**
 * The subscriptions that a mesh peer has sent on one connection, within limits on their number and
 * size.
 */
final class PeerSubscriptions {
  private static final int MAX_SUBSCRIPTIONS = 100_000;
  private static final int MAX_MEBIBYTES = 16;

  private final Set<MeshSubscription> all = new HashSet<>();
  private long bytes;

  /** Throws, before it keeps more, at a subscription that is malformed or above a limit. */
  void apply(MeshProtocol.Update update) {
    for (MeshSubscription subscription : update.removed()) {
      if (all.remove(subscription)) {
        bytes -= RecordCodec.toBytes(subscription).length;
      }
    }
    update.added().stream().filter(subscription -> !all.contains(subscription)).forEach(this::add);
  }

  private void add(MeshSubscription subscription) {
    subscription.check();
    int size = RecordCodec.toBytes(subscription).length;
    if (all.size() >= MAX_SUBSCRIPTIONS || bytes + size > (MAX_MEBIBYTES << 20)) {
      throw precondition(
          "a site can have at most %d subscriptions, of %d MiB together"
              .formatted(MAX_SUBSCRIPTIONS, MAX_MEBIBYTES));
    }
    all.add(subscription);
    bytes += size;
  }

  Set<MeshSubscription> all() {
    return Collections.unmodifiableSet(all);
  }
}
