package dev.warren.queues.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldValue;
import dev.warren.queues.Sample;
import dev.warren.queues.SimulatedDisk;
import dev.warren.queues.message.Message;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.Position;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.io.TempDir;

/** Whatever was spilled, moved or checkpointed on the way, recovery gives the live state. */
class ShardStateTest {
  private static final int QUEUES = 3;

  private Random random;
  private Journal journal;
  private ShardState state;
  private Commands commands;
  private int published;

  @RepeatedTest(6)
  void recoveryEqualsTheLiveState(RepetitionInfo seed, @TempDir Path directory) throws IOException {
    random = new Random(seed.getCurrentRepetition());
    try (SimulatedDisk disk = new SimulatedDisk(directory, SimulatedDisk.Flaw.NONE)) {
      JournalOptions options =
          new JournalOptions(
              512 << 10, disk, Runnable::run, Runnable::run, () -> {}, Assertions::fail);
      recover(directory, options);
      for (int life = 0; life < 4; life++) {
        for (int left = 40; left > 0; left--) {
          act();
          state.spill(() -> true);
          journal.endGroup();
        }
        List<Object> live = facts();
        journal.close();
        recover(directory, options);
        assertThat(facts()).isEqualTo(live);
      }

      LongStream.rangeClosed(1, QUEUES).forEach(commands::deleteQueue);
      journal.checkpointNow(state.snapshot());
      assertThat(journal.segments().count()).isEqualTo(1);
      assertThat(journal.segments().liveBytes(Position.segment(journal.appendBase()))).isZero();
      journal.close();
    }
  }

  private void recover(Path directory, JournalOptions options) throws IOException {
    journal = Journal.open(directory, options);
    state = ShardState.recover(journal, random.nextBoolean() ? 100 : 3_000, () -> true);
    commands = new Commands(journal, state);
  }

  private void act() throws IOException {
    QueueState queue = state.queue(1 + random.nextInt(QUEUES));
    List<Entry> some = new ArrayList<>();
    double share = random.nextDouble();
    queue.forEach(some::add);
    some.removeIf(entry -> random.nextDouble() > share);
    switch (random.nextInt(15)) {
      case 0, 1, 2, 3 -> publish(random.nextInt(random.nextInt(4) == 0 ? 2_000 : 100));
      case 4, 5, 6 -> commands.remove(queue.id(), some.stream().mapToLong(Entry::id).toArray());
      case 7 -> {
        Failures failures =
            new Failures(
                random.nextInt(9), random.nextInt(9), random.nextInt(3), random.nextBoolean());
        some.stream().limit(5).forEach(e -> commands.failed(e, failures, random.nextInt(1_000)));
      }
      case 13 -> some.stream().limit(5).forEach(this::annotate);
      case 8 ->
          queue
              .subqueues()
              .forEach(subqueue -> commands.markDelivered(subqueue, random.nextInt(1_000)));
      case 9 -> {
        commands.refuse(queue.id(), random.nextInt(10));
        commands.advanceSender(queue.id(), random.nextInt(100), random.nextInt(10));
        commands.identify(random.nextLong());
      }
      case 10, 11 -> journal.segments().sparse().forEach(this::compact);
      case 12 -> journal.checkpointNow(state.snapshot());
      default -> {
        switch (random.nextInt(3)) {
          case 0 -> commands.dropTransient();
          case 1 -> commands.removeReady(queue);
          default -> commands.deleteQueue(queue.id());
        }
      }
    }
  }

  private void annotate(Entry entry) {
    Message stored = state.message(entry);
    FieldValue note = FieldValue.of("n".repeat(random.nextInt(50)));
    commands.store(stored.withHeader("x-note", note));
    commands.replace(entry);
    stored.releaseLargeBody();
    Message changed = state.message(entry);
    assertThat(changed.properties().header("x-note")).isEqualTo(note);
    changed.releaseLargeBody();
  }

  private void compact(int segment) {
    Compaction.empty(segment, journal, state);
    assertThat(journal.segments().liveBytes(segment)).isZero();
  }

  private void publish(int count) {
    for (int left = count; left > 0; left--) {
      Sample sample = Sample.persistent(published++, Sample.SMALLEST + random.nextInt(600));
      commands.store(sample.message(0));
      for (int id = 1 + random.nextInt(QUEUES); id <= QUEUES; id++) {
        int priority = random.nextInt(10) == 0 ? 255 : 0;
        long deadlineMs = random.nextBoolean() ? Entry.NEVER : random.nextInt(1_000);
        commands.enqueue(id, priority, random.nextInt(4) > 0, deadlineMs);
      }
    }
  }

  private List<Object> facts() {
    List<Object> facts = new ArrayList<>(List.of(state.identity()));
    for (long id = 1; id <= QUEUES; id++) {
      QueueState queue = state.queue(id);
      facts.add(List.of(queue.messages(), queue.bytes(), state.senders().next(id)));
      for (int number = 0; number < 10; number++) {
        facts.add(state.senders().wasRefused(id, number));
      }
      for (Subqueue subqueue : queue.subqueues()) {
        facts.add(List.of(subqueue.priority(), subqueue.nextSequence(), subqueue.deliveredMark()));
      }
      queue.forEach(
          entry ->
              facts.add(
                  List.of(
                      entry.id(),
                      Sample.numberOf(state.message(entry)),
                      entry.persistent(),
                      entry.deadlineMs(),
                      entry.failures(),
                      entry.notBeforeMs())));
    }
    return facts;
  }
}
