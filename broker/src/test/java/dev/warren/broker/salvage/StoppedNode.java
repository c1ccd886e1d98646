package dev.warren.broker.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.LocalTopologyLog;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueDefinition.Role;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Message;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.OldestMessages;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.StateInternals;
import dev.warren.queues.state.StreamState;
import dev.warren.storage.Disk;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.Position;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;

/** A data directory with two queues and a keyed stream, written and read without a broker. */
final class StoppedNode implements Closeable {
  static final long ORDERS = 0x1234_5678_9abc_def1L;
  static final long AUDIT = 0x2345_6789_abcd_ef12L;
  static final long PEOPLE = 0x3456_789a_bcde_f123L;
  static final Map<Long, String> NAMES = Map.of(ORDERS, "orders", AUDIT, "audit", PEOPLE, "people");
  private static final long TIME_MS = 1_000;

  /** A message as its queue holds it. Only a stream's has an offset. */
  record Held(int number, int priority, long deadlineMs, long offset) {}

  final Journal journal;
  final ShardState state;
  final Commands commands;

  StoppedNode(Path data) throws IOException {
    var options =
        new JournalOptions(
            8 << 20, Disk.UNWATCHED, Runnable::run, Runnable::run, () -> {}, Assertions::fail);
    journal = Journal.open(data.resolve("shards/0"), options);
    state = ShardState.recover(journal, 100, () -> true);
    commands = new Commands(journal, state);
  }

  static void define(Path data) throws IOException {
    try (var log = openTopology(data, new Topology())) {
      log.commit(new Change.PutVhost(VhostDefinition.named("/"))).join();
      for (long id : List.of(ORDERS, AUDIT, PEOPLE)) {
        QueueType type = id == PEOPLE ? QueueType.STREAM : QueueType.CLASSIC;
        FieldTable arguments =
            id == PEOPLE
                ? FieldTable.builder().put("x-key-header", "id").build()
                : FieldTable.EMPTY;
        var queue =
            new QueueDefinition(
                id, "/", NAMES.get(id), Role.ORDINARY, type, true, false, null, arguments, "0");
        log.commit(new Change.AddQueue(queue)).join();
      }
    }
  }

  static Topology topology(Path data) throws IOException {
    Topology topology = new Topology();
    openTopology(data, topology).close();
    return topology;
  }

  private static LocalTopologyLog openTopology(Path data, Topology topology) throws IOException {
    return LocalTopologyLog.open(
        data.resolve("topology"), Disk.UNWATCHED, topology, Assertions::fail);
  }

  void publish(int number, int size, int priority, long deadlineMs, List<Long> queues) {
    commands.store(new Sample(number, size, true, priority, null).message(TIME_MS));
    queues.forEach(id -> commands.enqueue(id, priority, true, deadlineMs));
  }

  void append(int number, int size, String key) {
    Message record =
        Sample.persistent(number, size)
            .message(TIME_MS)
            .withHeader("id", FieldValue.of(key))
            .withHeader("x-stream-offset", FieldValue.of(stream().nextOffset()));
    commands.store(record, new long[] {hash(key).tag()});
    commands.append(PEOPLE, TIME_MS, hash(key));
  }

  static KeyHash hash(String key) {
    return KeyHash.of(PEOPLE, Octets.of(key));
  }

  StreamState stream() {
    return state.queue(PEOPLE).stream();
  }

  void sync() throws IOException {
    state.spill(() -> true);
    journal.endGroup();
    journal.syncNow();
  }

  void checkpoint() throws IOException {
    journal.checkpointNow(state.snapshot());
  }

  /** Ends the segment, after which a record says that all before it is synced. */
  void nextSegment() throws IOException {
    sync();
    journal.rollSegment(Position.segment(journal.appendBase()));
    sync();
  }

  List<Entry> entries(long queueId) {
    List<Entry> entries = new ArrayList<>();
    state.queue(queueId).forEach(entries::add);
    return entries;
  }

  int numberOf(Entry entry) {
    Message message = state.message(entry);
    int number = Sample.numberOf(message);
    message.releaseLargeBody();
    return number;
  }

  List<Held> held(long queueId) {
    return entries(queueId).stream().map(this::describe).toList();
  }

  private Held describe(Entry entry) {
    long offset = StateInternals.offsetOf(entry);
    if (entry.queueId() == PEOPLE) {
      assertThat(entry.sequence()).isEqualTo(offset);
      assertThat(entry.key())
          .isEqualTo(KeyHash.of(PEOPLE, OldestMessages.withoutLargeBody(entry), "id"));
    }
    return new Held(numberOf(entry), entry.subqueue().priority(), entry.deadlineMs(), offset);
  }

  @Override
  public void close() throws IOException {
    journal.close();
  }
}
