package dev.warren.queues.delivery;

import dev.warren.codec.Octets;
import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.PreparedOffsets;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StreamCursor;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.outbox.OtherShards;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Claim;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ConsumerOffset;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.StreamState;
import dev.warren.queues.trail.TrailStep;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The participant's side of a transaction that spans shards: it holds the acks and rejections that
 * another shard, the coordinator, will commit. They are stored as a {@link Claim} under the
 * transaction's id, whose sender stands for the coordinator. Each message's number is its outcome
 * or, in a stream, the hash of the consumer's name.
 *
 * <p>A letter from the coordinator applies them. If their client disconnects first, the coordinator
 * is asked to abort, and unless it had committed the messages are ready again.
 */
public final class PreparedSettlements {
  // The outcomes, as the numbers in a claim. These are stored: never change one.
  private static final long ACKED = 0;
  private static final long REJECTED = 1;

  private record Key(LiveQueue queue, long transaction) {}

  private final String ownShard;
  private final QueueCatalog catalog;
  private final Commands commands;
  private final Commits commits;
  private final Executor executor;
  private final LiveQueues liveQueues;
  private final OtherShards otherShards;
  private final DeadLetters deadLetters;

  /** The prepared messages that no client holds any more. */
  private final Map<Key, Set<Long>> orphans = new LinkedHashMap<>();

  private final Set<Key> asked = new HashSet<>();

  public PreparedSettlements(
      String ownShard,
      QueueCatalog catalog,
      Commands commands,
      Commits commits,
      Executor executor,
      LiveQueues liveQueues,
      OtherShards otherShards,
      DeadLetters deadLetters) {
    this.ownShard = ownShard;
    this.catalog = catalog;
    this.commands = commands;
    this.commits = commits;
    this.executor = executor;
    this.liveQueues = liveQueues;
    this.otherShards = otherShards;
    this.deadLetters = deadLetters;
  }

  public void prepare(ShardClient client, LiveQueue queue, Request.Prepare request) {
    long coordinator = Outboxes.idOf(request.coordinator());
    for (Request.Settle settle : request.settles()) {
      Long number = numberFor(client, queue, settle);
      for (long id : settle.messageIds()) {
        Entry entry = queue.state.find(id);
        if (entry != null && number != null) {
          commands.claim(entry, request.transaction(), coordinator, number);
        }
      }
    }
    client.tell(new Event.Status(request.ticket(), 0, 0, 0), commits.awaitCommit());
  }

  /**
   * Returns the number to store in the claim, or null if the settlement changes nothing durable.
   */
  private static @Nullable Long numberFor(
      ShardClient client, LiveQueue queue, Request.Settle settle) {
    if (settle.outcome() != Outcome.ACKED && settle.outcome() != Outcome.REJECTED) {
      return null;
    } else if (!queue.isStream()) {
      return settle.outcome() == Outcome.ACKED ? ACKED : REJECTED;
    }
    Consumer consumer = client.consumers.get(settle.consumerId());
    Octets name =
        consumer == null || consumer.streamCursor == null ? null : consumer.streamCursor.name;
    return name == null ? null : PreparedOffsets.hashOf(queue, name);
  }

  /** Carries out a coordinator's decision, if that is what this letter is. */
  public boolean arrive(LiveQueue queue, Message letter) {
    Long transaction = letter.notes().number(Notes.COMMITTED);
    Claim claim = transaction == null ? null : queue.state.claim(transaction);
    if (claim != null) {
      if (queue.isStream()) {
        advanceOffsets(queue, claim);
      } else {
        settle(queue, claim);
      }
      end(new Key(queue, claim.link()));
    }
    return transaction != null;
  }

  private void settle(LiveQueue queue, Claim claim) {
    for (long id : claim.messageIds()) {
      Entry entry = Objects.requireNonNull(queue.state.find(id));
      if (Objects.equals(claim.numberOf(id), REJECTED)) {
        deadLetters.deadLetter(queue, entry, DropReason.REJECTED);
      } else {
        commands.remove(entry);
        commands.trail().left(queue.state, id, TrailStep.ACKNOWLEDGED, null);
      }
    }
  }

  private void advanceOffsets(LiveQueue queue, Claim claim) {
    StreamState stream = queue.state.stream();
    for (Octets name : List.copyOf(stream.consumerOffsets().keySet())) {
      Set<Long> settled = PreparedOffsets.in(claim, queue, name);
      settled.forEach(
          offset -> commands.trail().read(queue.state, name, offset, TrailStep.ACKNOWLEDGED));
      StreamCursor attached = queue.stream().named.get(name);
      if (attached != null) {
        settled.forEach(attached::settled);
      }
      if (!settled.isEmpty()) {
        ConsumerOffset consumerOffset = StreamCursor.currentOffset(queue, name);
        for (Entry next;
            (next = stream.from(consumerOffset.next())) != null
                && settled.contains(next.sequence()); ) {
          consumerOffset = consumerOffset.at(next.sequence() + 1);
        }
        commands.setConsumerOffset(queue.id(), name, consumerOffset);
      }
    }
  }

  private void end(Key key) {
    commands.unclaim(key.queue.id(), key.transaction);
    orphans.remove(key);
    if (key.queue.isStream()) {
      key.queue.stream().wake(key.queue.consumers);
    }
    liveQueues.changed(key.queue);
  }

  /**
   * Treats a queue's prepared messages as orphans under a new leader, until a client reports that
   * it holds them.
   */
  public void activate(LiveQueue queue) {
    for (Claim claim : queue.state.claims()) {
      if (claim.isForTransaction()) {
        orphans.put(new Key(queue, claim.link()), new HashSet<>(claim.messageIds()));
      }
    }
  }

  public void heldAgain(LiveQueue queue, long[] ids) {
    orphans
        .entrySet()
        .removeIf(
            each -> {
              if (each.getKey().queue != queue) {
                return false;
              }
              Arrays.stream(ids).forEach(each.getValue()::remove);
              return each.getValue().isEmpty();
            });
  }

  void givenBack(LiveQueue queue, long[] ids) {
    for (Claim claim : queue.state.claims()) {
      for (int i = 0; claim.isForTransaction() && i < ids.length; i++) {
        if (claim.numberOf(ids[i]) != null) {
          orphans.computeIfAbsent(new Key(queue, claim.link()), key -> new HashSet<>()).add(ids[i]);
        }
      }
    }
  }

  /** Asks the coordinators of orphans to abort. */
  public void resolveOrphans() {
    if (!orphans.isEmpty()) {
      List.copyOf(orphans.keySet()).stream().filter(asked::add).forEach(this::askToAbort);
    }
  }

  private void askToAbort(Key key) {
    Claim claim = key.queue.state.claim(key.transaction);
    Optional<String> coordinator =
        catalog.queues().stream()
            .flatMap(queue -> queue.definition().shards().stream())
            .distinct()
            .filter(shard -> claim != null && Outboxes.idOf(shard) == claim.sender())
            .findAny();
    if (coordinator.isPresent()) {
      otherShards.ask(
          coordinator.get(),
          new Request.Abort(0, 0, key.transaction, ownShard),
          answer -> aborted(key));
    } else {
      executor.execute(() -> aborted(key));
    }
  }

  private void aborted(Key key) {
    asked.remove(key);
    Set<Long> free = Objects.requireNonNullElse(orphans.remove(key), Set.of());
    if (!key.queue.deleted && key.queue.state.claim(key.transaction) != null) {
      end(key);
      free.stream()
          .filter(id -> !key.queue.state.isClaimed(id))
          .map(key.queue.state::find)
          .filter(Objects::nonNull)
          .forEach(Entry::release);
    }
  }
}
