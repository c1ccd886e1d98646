package dev.warren.federation.mesh;

import dev.warren.codec.record.Tag;
import org.jspecify.annotations.Nullable;

/**
 * The events of one peer that lie in a site's parked queue, because they broke a contract there.
 *
 * @param reason why the newest was parked
 */
@Tag("Parked")
public record ParkedEvents(@Tag("count") long count, @Tag("reason") @Nullable String reason) {
  public static final ParkedEvents NONE = new ParkedEvents(0, null);
}
