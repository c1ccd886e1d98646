package dev.warren.queues.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.Octets;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.journal.LocalCommitLog;
import dev.warren.queues.journal.Scrubber;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.trail.TrailStep;
import dev.warren.storage.Blocks;
import dev.warren.storage.Disk;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrailErasureTest {
  private static final QueueDefinition QUEUE =
      QueueDefinition.builtIn("/", "work", QueueDefinition.Role.ORDINARY, true, null);
  private static final KeyHash ERASED = KeyHash.unsalted(Octets.of("k1"));
  private static final KeyHash KEPT = KeyHash.unsalted(Octets.of("k2"));

  @TempDir Path directory;
  private Journal journal;
  private ShardState state;
  private Commands commands;

  /** Few events are all in the open page, and so in the checkpoint. Many are in the journal. */
  @ParameterizedTest
  @ValueSource(ints = {10, 5_000})
  void aKeyLeavesTheTrailAtOnceAndEveryFileOnceItIsScrubbed(int events) throws IOException {
    open();
    publish(events, 1);
    journal.checkpointNow(state.snapshot());
    assertThat(anyFileHas(ERASED)).isTrue();

    assertThat(commands.trail().erase("/", "id", ERASED, 1, exchange -> true))
        .isEqualTo(events / 10);
    journal.endGroup();
    assertThat(entries(ERASED)).isZero();
    journal.close();
    open();
    assertThat(entries(ERASED)).isZero();

    scrub();
    assertThat(anyFileHas(ERASED)).isFalse();
    assertThat(entries(ERASED)).isZero();
    assertThat(entries(KEPT)).isEqualTo(events / 10);
    assertThat(state.trail().usage().entries()).isEqualTo(events - events / 10);
    journal.close();
  }

  @Test
  void otherHeadersExchangesAndLaterEventsStay() throws IOException {
    open();
    publish(1_000, 1);
    publish(1_000, 2);
    assertThat(commands.trail().erase("/", "order", ERASED, 2, exchange -> true)).isZero();
    assertThat(commands.trail().erase("other", "id", ERASED, 2, exchange -> true)).isZero();
    assertThat(commands.trail().erase("/", "id", ERASED, 2, exchange -> false)).isZero();
    assertThat(commands.trail().erase("/", "id", ERASED, 1, exchange -> true)).isEqualTo(100);
    journal.endGroup();
    scrub();
    assertThat(entries(ERASED)).isEqualTo(100);
    journal.close();
  }

  @Test
  void anEventThatArrivedInTimeIsErasedThoughItsSiteDatesItLater() throws IOException {
    open();
    publish(100, 60_000, 1);
    assertThat(commands.trail().erase("/", "id", ERASED, 1, exchange -> true)).isEqualTo(10);
    assertThat(entries(ERASED)).isZero();
    journal.endGroup();
    journal.close();
  }

  private void open() throws IOException {
    journal =
        Journal.open(
            directory,
            new JournalOptions(
                512 << 10,
                Disk.UNWATCHED,
                Runnable::run,
                Runnable::run,
                () -> {},
                Assertions::fail));
    state = ShardState.recover(journal, 100, () -> true);
    commands = new Commands(journal, state);
  }

  private void publish(int count, long timeMs) {
    publish(count, timeMs, timeMs);
  }

  private void publish(int count, long timeMs, long arrivalMs) {
    commands.trail().setTime(arrivalMs);
    for (int number = 0; number < count; number++) {
      Sample sample = Sample.persistent(number, 100);
      ByteBuf block = Unpooled.buffer();
      Message.write(
          block,
          new Blocks(),
          Sample.ADDRESS,
          sample.content(),
          timeMs,
          sample.stamp("k" + number % 10, timeMs));
      commands
          .trail()
          .refused(
              state.queue(QUEUE.id()),
              QUEUE,
              0,
              new Message(block, 0, null),
              TrailStep.DROPPED,
              DropReason.MAXLEN);
    }
    commands.trail().flush();
    state.spill(() -> true);
    state.trail().gather(bytes -> true);
    journal.endGroup();
  }

  private void scrub() throws IOException {
    Scrubber scrubber =
        new Scrubber(
            "shard", journal, new LocalCommitLog(journal), state, new DiskSpace(Disk.UNWATCHED));
    while (scrubber.step()) {
      if (journal.segments().deadBytes() > 0) {
        journal.checkpointNow(state.snapshot());
      }
    }
  }

  private long entries(KeyHash key) {
    return state.trail().count("/", "id", key.tag(), Long.MAX_VALUE).getOrDefault("people", 0L);
  }

  private boolean anyFileHas(KeyHash key) throws IOException {
    String tag =
        new String(
            ByteBuffer.allocate(Long.BYTES).putLong(key.tag()).array(),
            StandardCharsets.ISO_8859_1);
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(tag)) {
          return true;
        }
      }
    }
    return false;
  }
}
