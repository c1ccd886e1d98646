package dev.warren.broker.mesh;

import dev.warren.codec.record.Tag;
import org.jspecify.annotations.Nullable;

/**
 * The events of one peer that lie in a site's parked queue, because they broke a contract there.
 *
 * @param reason that of the newest
 */
@Tag("Parked")
public record Parked(@Tag("count") long count, @Tag("reason") @Nullable String reason) {
  public static final Parked NONE = new Parked(0, null);
}
