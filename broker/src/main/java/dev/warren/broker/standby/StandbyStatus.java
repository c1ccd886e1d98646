package dev.warren.broker.standby;

import dev.warren.broker.topology.SiteRole;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A site's role, and how its standbys are doing.
 *
 * @param standbys for a primary, all that follow it; for a standby, itself
 */
public record StandbyStatus(SiteRole role, List<Progress> standbys) {
  /** Returns the standby that is furthest behind, or null if this is a primary without any. */
  public @Nullable Progress worst() {
    return standbys.stream()
        .max(Comparator.comparing(Progress::state).thenComparingLong(Progress::lagMs))
        .orElse(null);
  }
}
