package dev.warren.broker.mesh;

import org.jspecify.annotations.Nullable;

/**
 * The events of one peer that lie in a site's parked queue, because they broke a contract there.
 *
 * @param reason that of the newest
 */
public record Parked(long count, @Nullable String reason) {
  public static final Parked NONE = new Parked(0, null);
}
