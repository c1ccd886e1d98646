package dev.warren.federation.link;

import dev.warren.federation.definition.BrokerUri;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a link is doing. It holds no secret. Counts begin when the link starts on its node.
 *
 * @param node empty while no node has taken it up
 * @param error why it is blocked, stalled or retrying, or else the last error that it had
 * @param errorAtMs zero if it has had none
 * @param sinceMs when it came into its state
 */
public record LinkStatus(
    LinkId id,
    String node,
    State state,
    @Nullable String error,
    long errorAtMs,
    long sinceMs,
    End source,
    End destination,
    boolean exactlyOnce,
    long forwarded,
    long skipped,
    long parked,
    double rate,
    long backlog,
    long lagMs) {

  public enum State {
    STARTING,
    RUNNING,
    BLOCKED,
    STALLED,
    RETRYING,
    PAUSED,
    FINISHED;

    public boolean isFailing() {
      return this == BLOCKED || this == STALLED || this == RETRYING;
    }

    /** Returns the nearest state of a RabbitMQ shovel. */
    public String ofShovel() {
      return this == RUNNING || this == BLOCKED
          ? "running"
          : this == STARTING ? "starting" : "terminated";
    }

    /** Returns the nearest state of a RabbitMQ federation link. */
    public String ofFederation() {
      return switch (this) {
        case STARTING -> "starting";
        case RUNNING -> "running";
        case BLOCKED, STALLED, RETRYING -> "error";
        case PAUSED, FINISHED -> "shutdown";
      };
    }

    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One end of a link. What is not known, or does not apply, is null.
   *
   * @param uri without credentials
   * @param site the name of the broker's cluster
   */
  public record End(
      String uri, @Nullable String site, @Nullable String queue, @Nullable String exchange) {

    /** A queue of this broker. */
    public static End local(String vhost, String queue) {
      return new End(BrokerUri.local(vhost).shown(), null, queue, null);
    }
  }

  /** Returns why it is failing now, or null if it is not. */
  public @Nullable String failure() {
    return state.isFailing() ? error : null;
  }

  /** Returns the status of a link that no node runs. */
  static LinkStatus unplaced(Link link, State state, @Nullable String error) {
    long nowMs = System.currentTimeMillis();
    long errorAtMs = error == null ? 0 : nowMs;
    return new LinkStatus(
        link.id(),
        "",
        state,
        error,
        errorAtMs,
        nowMs,
        link.source(),
        link.destination(),
        false,
        0,
        0,
        0,
        0,
        0,
        0);
  }
}
