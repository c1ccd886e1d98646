package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Outcome;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Bookmark;
import dev.warren.broker.queue.Claim;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.queue.StreamState;
import dev.warren.codec.Octets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the acks and rejections of transactions that another shard commits. Each is a {@link Claim}
 * under the transaction's id, whose sender stands for the coordinator. In place of a link's number
 * a message has its outcome or, in a stream, the hash of the consumer's name.
 *
 * <p>The coordinator's letter carries them out. If their client goes first, the coordinator is
 * asked to abort, and unless it had committed the messages are ready again.
 */
final class PreparedSettlements {
  // These are stored: never change one.
  private static final long ACKED = 0;
  private static final long REJECTED = 1;

  private record Key(LiveQueue queue, long transaction) {}

  private final Office office;
  private final DeadLetters deadLetters;

  /** The prepared messages that no client holds any more. */
  private final Map<Key, Set<Long>> orphans = new LinkedHashMap<>();

  private final Set<Key> asked = new HashSet<>();

  PreparedSettlements(Office office, DeadLetters deadLetters) {
    this.office = office;
    this.deadLetters = deadLetters;
  }

  void prepare(Peer peer, LiveQueue queue, Request.Prepare request) {
    long coordinator = Outboxes.idOf(request.coordinator());
    for (Request.Settle settle : request.settles()) {
      Long number = numberFor(peer, queue, settle);
      for (long id : settle.messageIds()) {
        Entry entry = queue.state.find(id);
        if (entry != null && number != null) {
          office.commands.claim(entry, request.transaction(), coordinator, number);
        }
      }
    }
    peer.tell(new Event.Status(request.ticket(), 0, 0, 0), office.awaitCommit());
  }

  /** Null for a settlement that changes nothing that a crash would keep. */
  private static @Nullable Long numberFor(Peer peer, LiveQueue queue, Request.Settle settle) {
    if (settle.outcome() != Outcome.ACKED && settle.outcome() != Outcome.REJECTED) {
      return null;
    } else if (!queue.isStream()) {
      return settle.outcome() == Outcome.ACKED ? ACKED : REJECTED;
    }
    Consumer consumer = peer.consumers.get(settle.consumerId());
    Octets name = consumer == null || consumer.reader == null ? null : consumer.reader.name;
    return name == null ? null : hashOf(queue, name);
  }

  private static long hashOf(LiveQueue stream, Octets name) {
    return KeyHash.of(stream.id(), name).high();
  }

  /** Whether a stream's consumer must wait, since an undecided transaction may move its place. */
  static boolean concern(LiveQueue stream, Octets name) {
    return stream.state.claims().stream()
        .anyMatch(claim -> !offsetsOf(claim, hashOf(stream, name)).isEmpty());
  }

  private static Set<Long> offsetsOf(Claim claim, long nameHash) {
    return claim.messageIds().stream()
        .filter(id -> Objects.equals(claim.numberOf(id), nameHash))
        .collect(Collectors.toSet());
  }

  /** Carries out a coordinator's decision, if that is what this letter is. */
  boolean arrive(LiveQueue queue, Message letter) {
    Long transaction = letter.notes().number(Notes.COMMITTED);
    Claim claim = transaction == null ? null : queue.state.claim(transaction);
    if (claim != null) {
      if (queue.isStream()) {
        movePlaces(queue, claim);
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
        deadLetters.bury(queue, entry, DropReason.REJECTED);
      } else {
        office.commands.remove(entry);
      }
    }
  }

  private void movePlaces(LiveQueue queue, Claim claim) {
    StreamState stream = queue.state.stream();
    for (Octets name : List.copyOf(stream.bookmarks().keySet())) {
      Set<Long> settled = offsetsOf(claim, hashOf(queue, name));
      Reader attached = queue.stream().named.get(name);
      if (attached != null) {
        settled.forEach(attached::settled);
      }
      if (!settled.isEmpty()) {
        Bookmark place = Reader.currentBookmark(queue, name);
        for (Entry next;
            (next = stream.from(place.next())) != null && settled.contains(next.sequence()); ) {
          place = place.at(next.sequence() + 1);
        }
        office.commands.bookmark(queue.id(), name, place);
      }
    }
  }

  private void end(Key key) {
    office.commands.unclaim(key.queue.id(), key.transaction);
    orphans.remove(key);
    if (key.queue.isStream()) {
      key.queue.stream().wake(key.queue.consumers);
    }
    office.changed(key.queue);
  }

  /**
   * A new leader takes every prepared message for an orphan, until a client says that it holds it.
   */
  void takeUp(LiveQueue queue) {
    for (Claim claim : queue.state.claims()) {
      if (claim.isForTransaction()) {
        orphans.put(new Key(queue, claim.link()), new HashSet<>(claim.messageIds()));
      }
    }
  }

  void heldAgain(LiveQueue queue, long[] ids) {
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
  void resolveOrphans() {
    if (!orphans.isEmpty()) {
      List.copyOf(orphans.keySet()).stream().filter(asked::add).forEach(this::askToAbort);
    }
  }

  private void askToAbort(Key key) {
    Claim claim = key.queue.state.claim(key.transaction);
    Optional<String> coordinator =
        office.node.topology().queues().stream()
            .flatMap(queue -> queue.definition().shards().stream())
            .distinct()
            .filter(shard -> claim != null && Outboxes.idOf(shard) == claim.sender())
            .findAny();
    if (coordinator.isPresent()) {
      OtherShards.ask(
          office,
          coordinator.get(),
          new Request.Abort(0, 0, key.transaction, office.shard),
          answer -> aborted(key));
    } else {
      office.later.execute(() -> aborted(key));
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
