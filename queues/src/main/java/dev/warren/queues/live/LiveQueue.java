package dev.warren.queues.live;

import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Event;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.QueueState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue as its shard's leader sees it: its stored messages, its settings and its consumers. */
public final class LiveQueue {
  /** Without {@code x-max-priority}, a quorum queue serves those above this two to one. */
  private static final int HIGHEST_NORMAL_PRIORITY = 4;

  public final QueueState state;
  public final Consumers consumers = new Consumers();

  /** The consumers that are links, whose deliveries are numbered. */
  public final List<Consumer> links = new ArrayList<>(0);

  /** The numbering of each link that has lost its claims under this leader. */
  public final Map<Long, LinkCursor.Series> formerSeries = new HashMap<>(0);

  final List<DeliveredMarks.Mark> marks = new ArrayList<>(0);

  /** Set for a queue that is ordered by key. */
  public final @Nullable KeyOrder keyOrder;

  private final @Nullable LiveStream stream;
  private final boolean keepsEverything;

  public QueueDefinition definition;
  public long vhostId;
  public QueueSettings settings;
  public long lastUsedMs;

  /** When it is deleted unless someone uses it. Only {@code QueueExpiry} changes it. */
  public long expiresAtMs = Entry.NEVER;

  boolean listedAsChanged;
  boolean watched;

  /** Whether it has moved to another shard, so that this one only passes its messages on. */
  public boolean leaving;

  public boolean paused;
  public boolean deleted;
  public long deliveries;
  public @Nullable QueueCounter counter;
  public @Nullable QueueStall stall;
  @Nullable Placeholders placeholders;

  /**
   * The ticket of the last message that was moved here, which a crash before its commit would move
   * again.
   */
  public long movedTicket;

  public LiveQueue(DeclaredQueue queue, QueueState state, long nowMs) {
    this.definition = queue.definition();
    this.settings = queue.settings();
    this.state = state;
    this.vhostId = queue.vhostId();
    this.lastUsedMs = nowMs;
    boolean isStream = definition.type() == QueueType.STREAM;
    this.stream = isStream ? new LiveStream(state.stream().nextOffset()) : null;
    String keyHeader = settings.keyHeader();
    this.keyOrder = isStream || keyHeader == null ? null : new KeyOrder(state, keyHeader);
    this.keepsEverything =
        definition.outlivesRestart()
            && (definition.type() != QueueType.CLASSIC
                || isDelay()
                || definition.name().equals(QueueDefinition.PARKED_QUEUE));
  }

  public long id() {
    return state.id();
  }

  /** Counts its messages, without placeholders, which the old shard of a move counts. */
  public long messages() {
    return state.messages() - Placeholders.count(this);
  }

  public long unacked() {
    return messages() - state.readyMessages();
  }

  public QueueCounter counter() {
    if (counter == null) {
      counter = new QueueCounter();
    }
    return counter;
  }

  public QueueStall stall() {
    if (stall == null) {
      stall = new QueueStall(this);
    }
    return stall;
  }

  /** Whether a failing message must not be overtaken: by any other, or by one of its key. */
  public boolean keepsOrder() {
    return keyOrder != null || (settings.singleActiveConsumer() && !settings.delaysRetries());
  }

  public boolean isDelay() {
    return definition.role() == QueueDefinition.Role.DELAY;
  }

  public boolean isStream() {
    return stream != null;
  }

  public LiveStream stream() {
    return Objects.requireNonNull(stream);
  }

  /** Whether its backlog is still on the way here from another shard. */
  public boolean isArriving() {
    return !leaving && definition.isDraining();
  }

  public @Nullable KeyHash keyOf(Message message) {
    return KeyHash.of(id(), message, settings.keyHeader());
  }

  /**
   * Whether the message must survive a restart. With de-duplication all must, or an id could
   * outlive its message and block a second publish.
   */
  public boolean persists(Message message) {
    return keepsEverything
        || (definition.outlivesRestart() && (message.persistent() || settings.dedupWindowMs() > 0));
  }

  public int priorityOf(Message message) {
    if (hasTwoPriorities()) {
      return message.priority() > HIGHEST_NORMAL_PRIORITY ? 1 : 0;
    }
    return Math.min(message.priority(), settings.maxPriority());
  }

  private boolean hasTwoPriorities() {
    return settings.maxPriority() == 0 && keyOrder == null && definition.type() == QueueType.QUORUM;
  }

  public long deadlineOf(Message message, long nowMs) {
    long ttlMs =
        isDelay()
            ? Message.delayMs(message.properties())
            : Math.min(message.ttlMs(), settings.messageTtlMs());
    return ttlMs == QueueSettings.UNLIMITED ? Entry.NEVER : nowMs + ttlMs;
  }

  public @Nullable Entry nextToDeliver() {
    return state.firstDeliverable(hasTwoPriorities() && deliveries % 3 == 2);
  }

  /**
   * Whether a consumer has room while the queue has nothing to deliver. Federation links consume
   * below priority zero and do not count, so they never make each other pull.
   */
  public boolean hasIdleConsumer() {
    if (paused || nextToDeliver() != null) {
      return false;
    }
    Consumer active = settings.singleActiveConsumer() ? consumers.active() : null;
    return (active == null ? consumers.all() : List.of(active))
        .stream().anyMatch(c -> c.spec.priority() >= 0 && c.hasRoom());
  }

  public boolean hasRoomFor(Message message) {
    return state.readyMessages() < settings.maxLength()
        && state.readyBytes() <= settings.maxBytes() - message.bodySize();
  }

  public boolean isOverLimit() {
    return state.readyMessages() > settings.maxLength() || state.readyBytes() > settings.maxBytes();
  }

  public boolean countsFailures() {
    return definition.type() == QueueType.QUORUM
        || settings.deliveryLimit() != QueueSettings.UNLIMITED
        || settings.delaysRetries();
  }

  public Event.Status status(long ticket) {
    return new Event.Status(ticket, state.readyMessages(), unacked(), consumers.size());
  }
}
