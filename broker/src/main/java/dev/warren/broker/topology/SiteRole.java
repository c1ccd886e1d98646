package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.record.Tag;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether this site serves clients or stands by for another. It is the site's own, and is not
 * copied.
 *
 * @param revision rises by one with each change, so that of two made at once only the first counts
 * @param name what the other site calls this one
 * @param family random, and shared by a primary and its standbys; zero before they have met
 * @param term rises with each promotion. Of two primaries, that with the lower one gives way
 * @param salt changes with each promotion that may have lost something, which makes all copies
 *     start afresh. It has 32 bits, so that it leaves a queue's lineage as it is
 * @param sinceMs for a standby, a moment up to which it has had everything, or zero; for a paused
 *     site, when it paused
 * @param standbys the names of the sites that follow this one, whether or not they are connected
 */
@Tag("SiteRole")
public record SiteRole(
    @Tag("revision") long revision,
    @Tag("kind") Kind kind,
    @Tag("name") String name,
    @Tag("family") long family,
    @Tag("term") long term,
    @Tag("salt") long salt,
    @Tag("sinceMs") long sinceMs,
    @Tag("standbys") List<String> standbys) {
  /** The role of a site that has never had to do with a standby. */
  public static final SiteRole ALONE = new SiteRole(0, Kind.PRIMARY, "", 0, 0, 0, 0, List.of());

  public static boolean isKept(String queue) {
    return queue.startsWith(QueueDefinition.KEPT_PREFIX);
  }

  public enum Kind {
    @Tag("PRIMARY")
    PRIMARY,
    /** A primary that has closed its clients, so that a standby can catch up and take over. */
    @Tag("PAUSED")
    PAUSED,
    @Tag("STANDBY")
    STANDBY
  }

  public boolean serves() {
    return kind == Kind.PRIMARY;
  }

  public boolean isStandby() {
    return kind == Kind.STANDBY;
  }

  /** Returns why the site takes no clients, or null if it does. */
  public @Nullable String refusal() {
    return switch (kind) {
      case PRIMARY -> null;
      case PAUSED -> "this site is switching over to its standby";
      case STANDBY -> "this site is a standby: use the primary, or promote this one";
    };
  }

  /**
   * Returns a queue that keeps messages of another, on the same shard.
   *
   * @param suffix ends its name if it is not zero, or if the other's name is too long
   */
  public QueueDefinition keptQueue(long id, QueueDefinition of, long suffix) {
    String prefix = QueueDefinition.KEPT_PREFIX + term + ".";
    String name = prefix + of.name() + (suffix == 0 ? "" : "." + Long.toHexString(suffix));
    return new QueueDefinition(
        id,
        of.vhost(),
        Octets.fitsShortString(name)
            ? name
            : prefix + "queue." + Long.toHexString(suffix == 0 ? of.id() : suffix),
        QueueDefinition.Role.ORDINARY,
        QueueType.CLASSIC,
        true,
        false,
        null,
        FieldTable.EMPTY,
        of.shard());
  }

  public SiteRole as(Kind other, long newSinceMs) {
    return new SiteRole(revision + 1, other, name, family, term, salt, newSinceMs, standbys);
  }

  public SiteRole named(String newName) {
    return new SiteRole(revision, kind, newName, family, term, salt, sinceMs, standbys);
  }

  /** Changes these and not the revision, so it goes with {@link #as}. */
  public SiteRole in(long newFamily, long newTerm, long newSalt) {
    return new SiteRole(revision, kind, name, newFamily, newTerm, newSalt, sinceMs, standbys);
  }

  public SiteRole followedBy(List<String> names) {
    return new SiteRole(revision, kind, name, family, term, salt, sinceMs, names);
  }
}
