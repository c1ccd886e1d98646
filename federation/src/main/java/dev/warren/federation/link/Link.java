package dev.warren.federation.link;

import dev.warren.broker.events.EventHeaders;
import dev.warren.broker.topology.Parameter;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelSpec;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A shovel, federation link, mesh connection or webhook: a job that moves messages, and that {@link
 * Links} keeps running on one node of the cluster.
 */
public interface Link {
  LinkId id();

  /** The link is started anew when this no longer equals what it was. */
  default Object spec() {
    return this;
  }

  /** The source that the status shows until an attempt has connected. */
  LinkStatus.End source();

  LinkStatus.End destination();

  /** Whether its source is a queue in its own virtual host at this broker. */
  default boolean readsLocally() {
    return false;
  }

  /** Whom it acts for, as {@link Parameter#author} has that. */
  default String author() {
    return Parameter.OPERATOR;
  }

  /** The URIs that the node's files give it, whose passwords are stored nowhere else. */
  default List<BrokerUri> urisFromFiles() {
    return List.of();
  }

  /** What the routing keys of its events begin with. */
  default String eventPrefix() {
    return id().kind() + ".link";
  }

  /** Gives an event its headers. */
  default void describe(LinkStatus status, EventHeaders headers) {
    headers
        .put("name", id().name())
        .put("status", status.state().wireName())
        .put("error", status.failure());
  }

  /** The longest wait between two attempts. */
  default long reconnectDelayMs() {
    return ShovelSpec.DEFAULT_RECONNECT_DELAY_MS;
  }

  /**
   * Connects and sets to work, on the attempt's loop. The link counts as running once the result
   * completes, and until the attempt fails or finishes. If the result fails, it is tried again.
   */
  CompletableFuture<?> start(Attempt attempt);

  /**
   * Removes what the link has made, after it has stopped. If it is deleted, this is tried until it
   * succeeds or the link comes back.
   *
   * @param successor what it was changed into, or null if it is deleted
   */
  default CompletableFuture<?> cleanUp(Attempt attempt, @Nullable Link successor) {
    return CompletableFuture.completedFuture(null);
  }
}
