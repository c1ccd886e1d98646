package dev.warren.queues.live;

import dev.warren.codec.Octets;
import dev.warren.queues.state.Claim;
import dev.warren.queues.state.KeyHash;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds what undecided transactions have acknowledged for a stream's named consumer. */
public final class PreparedOffsets {
  private PreparedOffsets() {}

  /** Returns the hash that stands for a consumer's name in a transaction's {@link Claim}. */
  public static long hashOf(LiveQueue stream, Octets name) {
    return KeyHash.of(stream.id(), name).high();
  }

  /** Whether a consumer must wait, since a transaction may still move its offset. */
  public static boolean anyFor(LiveQueue stream, Octets name) {
    return stream.state.claims().stream().anyMatch(claim -> !in(claim, stream, name).isEmpty());
  }

  public static Set<Long> in(Claim claim, LiveQueue stream, Octets name) {
    long nameHash = hashOf(stream, name);
    return claim.messageIds().stream()
        .filter(id -> Objects.equals(claim.numberOf(id), nameHash))
        .collect(Collectors.toSet());
  }
}
