package dev.warren.queues.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.queues.SimulatedDisk;
import dev.warren.storage.Disk;
import dev.warren.storage.Encryption;
import dev.warren.storage.Inspection;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.RecordKind;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cuts the power under a journal of numbered records that keeps overwriting its dead files. */
class ReusedFilesTest {
  private static final int SEGMENT_BYTES = 128 << 10;

  @TempDir Path directory;
  private long written;
  private long synced;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("simulation.seeds", 30));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whatWasSyncedComesBackAndNothingOld(int seed) throws IOException {
    Random random = new Random(seed);
    try (SimulatedDisk disk =
            new SimulatedDisk(directory.resolve("live"), SimulatedDisk.Flaw.NONE);
        Journal journal = open("live", disk)) {
      disk.crashAfter(100 + random.nextInt(200));
      try {
        flood(journal, random);
      } catch (SimulatedDisk.Crash expected) {
        for (int cut = 0; cut < 4; cut++) {
          disk.cutPower(directory.resolve("cut" + cut), random);
          check("cut" + cut);
        }
      }
    }
  }

  private Journal open(String name, Disk disk) throws IOException {
    return Journal.open(
        directory.resolve(name).resolve("journal"), JournalOptions.inline(SEGMENT_BYTES, disk));
  }

  /** Ends only by a crash. Equal sizes put new records exactly where old ones lay. */
  private void flood(Journal journal, Random random) throws IOException {
    boolean equalSizes = random.nextBoolean();
    while (true) {
      journal.reuseFiles();
      int padding = equalSizes ? 8_000 : random.nextInt(16_000);
      journal
          .append(RecordKind.COMMANDS, Long.BYTES + padding)
          .writeLong(++written)
          .writeBytes(new byte[padding]);
      journal.endGroup();
      int action = random.nextInt(200);
      if (action < 8) {
        journal.checkpointNow(Unpooled.copyLong(written));
        synced = written;
      } else if (action < 60) {
        journal.syncNow();
        synced = written;
      } else if (action == 60) {
        journal.stopReusingFiles();
      }
    }
  }

  private void check(String image) throws IOException {
    Inspection inspection =
        new Inspection(directory.resolve(image).resolve("journal"), Encryption.OFF);
    inspection.findDamage();
    assertThat(inspection.damage()).isEmpty();

    long[] last = {0};
    try (Journal journal = open(image, Disk.UNWATCHED)) {
      journal.restore(
          state -> last[0] = state.readLong(),
          (bytes, start, end, base) -> assertThat(bytes.getLong(start)).isEqualTo(++last[0]));
    }
    assertThat(last[0]).isBetween(synced, written);
  }
}
