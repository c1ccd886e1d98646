package dev.warren.queues.state;

import dev.warren.codec.Octets;
import dev.warren.codec.record.Tag;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An order to erase every message of a virtual host that has one value in one header, and was
 * published up to some moment.
 *
 * @param id positive, and the same at every site
 * @param keyHash all that is kept of the value. It is the hash by which the trail knows it
 * @param origin the mesh peer that asked for it, or null if it was asked for here
 * @param exchanges for a peer's erasure, those that a message must have come through
 * @param dryRun whether messages are only counted
 */
@Tag("Erasure")
public record Erasure(
    @Tag("id") long id,
    @Tag("vhost") String vhost,
    @Tag("header") String header,
    @Tag("keyHash") long keyHash,
    @Tag("cutoffMs") long cutoffMs,
    @Tag("origin") @Nullable String origin,
    @Tag("exchanges") List<String> exchanges,
    @Tag("dryRun") boolean dryRun) {
  public Erasure {
    Objects.requireNonNull(vhost);
    Objects.requireNonNull(header);
  }

  public static long hashOf(Octets key) {
    return KeyHash.unsalted(key).high();
  }

  /** Returns its id as users see it. */
  public String name() {
    return HexFormat.of().toHexDigits(id);
  }

  /** Whether it applies to what has come through this exchange. */
  public boolean reaches(@Nullable String exchange) {
    return origin == null || (exchange != null && exchanges.contains(exchange));
  }

  /**
   * Returns it under an id that no erasure has, for a partial sweep that must not count as the
   * whole. A shard does only one sweep for each positive number.
   */
  public Erasure asAnother(long number) {
    return new Erasure(-number, vhost, header, keyHash, cutoffMs, origin, exchanges, dryRun);
  }

  public Erasure upTo(long newCutoffMs) {
    return new Erasure(id, vhost, header, keyHash, newCutoffMs, origin, exchanges, dryRun);
  }

  /** Returns it as it applies at another site. */
  public Erasure in(String otherVhost, @Nullable String from, List<String> through) {
    return new Erasure(id, otherVhost, header, keyHash, cutoffMs, from, through, dryRun);
  }
}
