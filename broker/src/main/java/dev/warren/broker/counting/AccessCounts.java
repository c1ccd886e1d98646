package dev.warren.broker.counting;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects logins, refusals and reads of messages for the audit log. Recording never waits for a
 * disk. An access is due at once, and its repeats are summed up and due once a minute. Any thread
 * may use this.
 */
public final class AccessCounts {
  static final long WINDOW_MS = 60_000;

  /** Beyond this many of a kind, details are dropped, and beyond twice as many the user too. */
  static final int MAX_DISTINCT = 1_000;

  private static final int MAX_TEXT_LENGTH = 300;
  private static final String MANY = "(many)";

  /** Each is limited and stored apart, so that a flood of one hides nothing of another. */
  public enum Kind {
    LOGINS,
    REFUSALS,
    READS
  }

  /**
   * What was done, or tried.
   *
   * @param user empty if the name is not known to be a user's, since it may be a password
   * @param target what was read, or how a login was made, or why something was refused
   */
  public record Access(
      String action, String user, String address, @Nullable String vhost, String target) {
    public Access {
      user = shortened(user);
      vhost = vhost == null ? null : shortened(vhost);
      target = shortened(target);
    }
  }

  /** How often an access happened between two times. */
  public record Tally(Access access, long count, long firstMs, long lastMs) {}

  private static final class Repeats {
    long count;
    long firstMs;
    long lastMs;
    long dueMs = Long.MIN_VALUE;
  }

  private final InstantSource clock;
  private final Map<Kind, Map<Access, Repeats>> recent = new EnumMap<>(Kind.class);

  AccessCounts(InstantSource clock) {
    this.clock = clock;
  }

  private static String shortened(String text) {
    return text.length() > MAX_TEXT_LENGTH ? text.substring(0, MAX_TEXT_LENGTH) + "..." : text;
  }

  /**
   * Records a login over {@code amqp}, the {@code api} or the {@code console}, or of a {@code
   * link}.
   */
  public void loggedIn(String way, String user, String address, String how) {
    add(Kind.LOGINS, new Access("login." + way, user, address, null, how));
  }

  public void loginRefused(String way, String user, String address, String why) {
    add(Kind.REFUSALS, new Access("login." + way, user, address, null, why));
  }

  /** Records that a user who has logged in lacks a permission or a tag. */
  public void accessRefused(
      String way, String user, String address, @Nullable String vhost, String why) {
    add(Kind.REFUSALS, new Access("access." + way, user, address, vhost, why));
  }

  public void messagesRead(String user, String address, String vhost, String source) {
    add(Kind.READS, new Access("messages.read", user, address, vhost, source));
  }

  private synchronized void add(Kind kind, Access access) {
    Map<Access, Repeats> known = recentOf(kind);
    Access key = access;
    if (known.size() >= MAX_DISTINCT && !known.containsKey(key)) {
      key = new Access(access.action, access.user, MANY, null, MANY);
    }
    if (known.size() >= 2 * MAX_DISTINCT && !known.containsKey(key)) {
      key = new Access(access.action, MANY, MANY, null, MANY);
    }
    Repeats repeats = known.computeIfAbsent(key, same -> new Repeats());
    repeats.lastMs = clock.millis();
    if (repeats.count++ == 0) {
      repeats.firstMs = repeats.lastMs;
    }
  }

  private Map<Access, Repeats> recentOf(Kind kind) {
    return recent.computeIfAbsent(kind, same -> new LinkedHashMap<>());
  }

  /** Takes what is due or, with {@code all}, everything that has not been taken. */
  public synchronized List<Tally> take(Kind kind, boolean all) {
    long now = clock.millis();
    List<Tally> due = new ArrayList<>();
    for (var entries = recentOf(kind).entrySet().iterator(); entries.hasNext(); ) {
      Map.Entry<Access, Repeats> entry = entries.next();
      Repeats repeats = entry.getValue();
      // The clock may have been set back.
      boolean isDue = repeats.dueMs <= now || repeats.dueMs > now + WINDOW_MS;
      if (repeats.count > 0 && (isDue || all)) {
        due.add(new Tally(entry.getKey(), repeats.count, repeats.firstMs, repeats.lastMs));
        repeats.count = 0;
        repeats.dueMs = now + WINDOW_MS;
      } else if (isDue) {
        entries.remove();
      }
    }
    return due;
  }
}
