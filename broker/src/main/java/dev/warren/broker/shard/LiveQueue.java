package dev.warren.broker.shard;

import dev.warren.broker.message.Message;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.policy.QueueSettings;
import dev.warren.broker.policy.QueueType;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.queue.QueueState;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.Routing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue as its leader sees it: its messages, its rules, and who is waiting for them. */
final class LiveQueue {
  /** Without {@code x-max-priority}, a quorum queue serves those above this two to one. */
  private static final int HIGHEST_NORMAL_PRIORITY = 4;

  final QueueState state;
  final Consumers consumers = new Consumers();

  /** Those of its consumers whose deliveries are numbered. */
  final List<Consumer> links = new ArrayList<>(0);

  /** Of the links that have lost their claims under this leader. */
  final Map<Long, LinkConsumers.Series> formerSeries = new HashMap<>(0);

  final List<DeliveredMarks.Mark> marks = new ArrayList<>(0);

  /** Set for a queue that is ordered by key. */
  final @Nullable KeyOrder keyOrder;

  private final @Nullable LiveStream stream;
  private final boolean keepsEverything;

  QueueDefinition definition;
  QueueSettings settings;
  long lastUsedMs;

  /** When it is deleted unless someone uses it. Only {@link QueueExpiry} changes it. */
  long expiresAtMs = Entry.NEVER;

  boolean listedAsChanged;
  boolean watched;

  /** It belongs to another shard now, and this one only passes its messages on. */
  boolean leaving;

  boolean paused;
  boolean deleted;
  long deliveries;
  @Nullable QueueCounter counter;
  @Nullable Obstruction obstruction;
  @Nullable Placeholders placeholders;

  /** Covers the last message that was moved here, which a crash would have moved again. */
  long movedTicket;

  LiveQueue(Queue queue, QueueState state, long nowMs) {
    this.definition = queue.definition();
    this.settings = queue.settings();
    this.state = state;
    this.lastUsedMs = nowMs;
    boolean isStream = definition.type() == QueueType.STREAM;
    this.stream = isStream ? new LiveStream(state.stream().nextOffset()) : null;
    String keyHeader = settings.keyHeader();
    this.keyOrder = isStream || keyHeader == null ? null : new KeyOrder(state, keyHeader);
    this.keepsEverything =
        definition.outlivesRestart()
            && (definition.type() != QueueType.CLASSIC
                || isDelay()
                || definition.name().equals(Policies.PARKED_QUEUE));
  }

  long id() {
    return state.id();
  }

  /** A placeholder's message is counted by the shard where it is held. */
  long messages() {
    return state.messages() - Placeholders.count(this);
  }

  long unacked() {
    return messages() - state.readyMessages();
  }

  QueueCounter counter() {
    if (counter == null) {
      counter = new QueueCounter();
    }
    return counter;
  }

  Obstruction obstruction() {
    if (obstruction == null) {
      obstruction = new Obstruction(this);
    }
    return obstruction;
  }

  /** Whether a failing message must not be overtaken: by any other, or by one of its key. */
  boolean keepsOrder() {
    return keyOrder != null || (settings.singleActiveConsumer() && settings.retryBackoffMs() == 0);
  }

  boolean isDelay() {
    return definition.role() == QueueDefinition.Role.DELAY;
  }

  boolean isStream() {
    return stream != null;
  }

  LiveStream stream() {
    return Objects.requireNonNull(stream);
  }

  /** Whether its backlog is still on the way here from another shard. */
  boolean isArriving() {
    return !leaving && definition.isDraining();
  }

  @Nullable KeyHash keyOf(Message message) {
    return KeyHash.of(id(), message, settings.keyHeader());
  }

  /** A message whose id outlived it could never be published again. */
  boolean persists(Message message) {
    return keepsEverything
        || (definition.outlivesRestart() && (message.persistent() || settings.dedupWindowMs() > 0));
  }

  int priorityOf(Message message) {
    if (hasTwoPriorities()) {
      return message.priority() > HIGHEST_NORMAL_PRIORITY ? 1 : 0;
    }
    return Math.min(message.priority(), settings.maxPriority());
  }

  private boolean hasTwoPriorities() {
    return settings.maxPriority() == 0 && keyOrder == null && definition.type() == QueueType.QUORUM;
  }

  long deadlineOf(Message message, long nowMs) {
    long ttlMs =
        isDelay()
            ? Routing.delayMs(message.properties())
            : Math.min(message.ttlMs(), settings.messageTtlMs());
    return ttlMs == QueueSettings.UNLIMITED ? Entry.NEVER : nowMs + ttlMs;
  }

  @Nullable Entry nextToDeliver() {
    return state.firstDeliverable(hasTwoPriorities() && deliveries % 3 == 2);
  }

  /** Federation links consume below priority zero, so that they never make each other pull. */
  boolean hasIdleConsumer() {
    if (paused || nextToDeliver() != null) {
      return false;
    }
    Consumer active = settings.singleActiveConsumer() ? consumers.active() : null;
    return (active == null ? consumers.all() : List.of(active))
        .stream().anyMatch(c -> c.spec.priority() >= 0 && c.hasRoom());
  }

  boolean hasRoomFor(Message message) {
    return state.readyMessages() < settings.maxLength()
        && state.readyBytes() <= settings.maxBytes() - message.bodySize();
  }

  boolean isOverLimit() {
    return state.readyMessages() > settings.maxLength() || state.readyBytes() > settings.maxBytes();
  }

  boolean countsFailures() {
    return definition.type() == QueueType.QUORUM
        || settings.deliveryLimit() != QueueSettings.UNLIMITED
        || settings.retryBackoffMs() > 0;
  }
}
