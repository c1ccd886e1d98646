package dev.warren.queues.state;

import dev.warren.codec.FieldValue;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Message;
import dev.warren.storage.Journal;
import dev.warren.storage.Position;
import dev.warren.storage.Segments;
import dev.warren.storage.StoppedJournal;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queues of a stopped shard, as far as its journal can be read, and what each has lost. */
public final class SalvagedQueues {
  private static final long UNKNOWN_BYTES = 1L << 40;

  final ShardState state;
  final Segments segments;
  private final LongFunction<@Nullable DeclaredQueue> declared;
  private final Map<Long, QueueDamage> damage = new HashMap<>();
  private final GappedReplay replay = new GappedReplay(this);
  private boolean hasGaps;

  private SalvagedQueues(
      Journal overlay, LongFunction<@Nullable DeclaredQueue> declared, int residentEntries) {
    this.state = new ShardState(overlay, residentEntries);
    this.segments = overlay.segments();
    this.declared = declared;
  }

  /**
   * Reads the whole shard.
   *
   * @param overlay takes the index pages that do not fit on the heap
   * @param declared finds a queue of any shard by its id
   * @param defined the queues that the topology places here
   */
  public static SalvagedQueues of(
      StoppedJournal journal,
      Journal overlay,
      LongFunction<@Nullable DeclaredQueue> declared,
      List<QueueDefinition> defined,
      int residentEntries)
      throws IOException {
    SalvagedQueues salvaged = new SalvagedQueues(overlay, declared, residentEntries);
    ShardState state = salvaged.state;
    state.pages.onRead = new PageRepair(salvaged)::check;
    if (journal.state().isReadable()) {
      state.read(journal.state());
    }
    for (QueueDefinition queue : defined) {
      if (queue.type() == QueueType.STREAM) {
        state.queue(queue.id()).stream();
      }
    }
    journal.replay(salvaged.replay);
    // With neither checkpoint nor records, nothing shows how much was lost.
    if (!journal.hasCheckpoint() && !salvaged.replay.hasBegun()) {
      salvaged.replay.gap(UNKNOWN_BYTES);
    }
    salvaged.hasGaps = salvaged.replay.finish();
    state.queues().forEach(state::dropTransient);
    if (!journal.damage().isEmpty()) {
      state.queues().forEach(salvaged::dropDamaged);
    }
    return salvaged;
  }

  private void dropDamaged(QueueState queue) {
    Set<KeyHash> outdated = new HashSet<>();
    queue.forEach(
        entry -> {
          if (!state.bodies.isIntact(entry)) {
            KeyHash key = queue.isStream() ? entry.key() : null;
            Entry newest = key == null ? null : queue.stream().newestOf(key);
            if (key != null && newest != null && newest.sequence() == entry.sequence()) {
              outdated.add(key);
            }
            damage(queue.id).lose(entry.sequence(), 1);
            remove(entry);
          }
        });
    if (!outdated.isEmpty()) {
      queue.forEach(
          entry -> {
            if (outdated.remove(entry.key())) {
              damage(queue.id).outdated(keyName(entry));
            }
          });
    }
  }

  void remove(Entry entry) {
    state.remove(entry);
    state.spill(() -> true);
  }

  /** Removes the messages that pass a test, which is given their queue's id. Returns how many. */
  public long removeIf(BiPredicate<Long, Message> test) {
    long[] removed = {0};
    for (QueueState queue : state.queues()) {
      queue.forEach(
          entry -> {
            if (test.test(queue.id, OldestMessages.withoutLargeBody(entry))) {
              remove(entry);
              removed[0]++;
            }
          });
    }
    return removed[0];
  }

  private String keyName(Entry entry) {
    String header = keyHeader(entry.queueId());
    FieldValue key =
        header == null ? null : OldestMessages.withoutLargeBody(entry).properties().header(header);
    Object name = key == null ? null : key.asText() != null ? key.asText() : key.asLong();
    return name == null ? "the key of offset " + entry.sequence() : "'" + name + "'";
  }

  private @Nullable String keyHeader(long queueId) {
    var queue = declared.apply(queueId);
    return queue == null ? null : queue.settings().keyHeader();
  }

  /** The key of a stream's record, from the record itself. */
  @Nullable KeyHash keyOf(long queueId, Message record) {
    return KeyHash.of(queueId, record, keyHeader(queueId));
  }

  /** The offset that a stream's record says it has, or -1. */
  static long offsetOf(Message record) {
    FieldValue header = record.properties().header(StreamState.OFFSET_HEADER);
    Long offset = header == null ? null : header.asLong();
    return offset == null ? -1 : offset;
  }

  /** The message at this position without a large body, if it is intact. */
  @Nullable Message messageAt(long position) {
    return segments.isIntact(position)
        ? new Message(segments.bytes(position), Position.offset(position), null)
        : null;
  }

  boolean isDefinedAsStream(long queueId) {
    var queue = declared.apply(queueId);
    return queue != null && queue.definition().type() == QueueType.STREAM;
  }

  boolean knows(long queueId) {
    return state.has(queueId) || declared.apply(queueId) != null;
  }

  public QueueDamage damage(long queueId) {
    return damage.computeIfAbsent(queueId, id -> new QueueDamage());
  }

  /** Whether commands are missing, so that any queue may have lost more than is known. */
  public boolean hasGaps() {
    return hasGaps;
  }

  public List<Long> queueIds() {
    return Stream.concat(state.queues().stream().map(QueueState::id), damage.keySet().stream())
        .distinct()
        .toList();
  }

  public boolean isStream(long queueId) {
    return state.queue(queueId).isStream();
  }

  public boolean remembersIds(long queueId) {
    return state.queue(queueId).remembersIds();
  }

  /** Returns how many intact messages a queue has. */
  public long messages(long queueId) {
    return state.queue(queueId).subqueues().stream()
        .flatMap(subqueue -> subqueue.pages().stream())
        .mapToLong(page -> page.live)
        .sum();
  }

  /** Writes these queues to an empty journal, and checkpoints it. */
  public void copyTo(Journal target, List<Long> queueIds, int residentEntries) throws IOException {
    new SalvageWriter(this, target, residentEntries)
        .run(queueIds.stream().map(state::queue).toList());
  }
}
