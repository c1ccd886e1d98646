package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.SimulatedDisk;
import dev.warren.broker.counting.Counters;
import dev.warren.broker.queue.Commands;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.queue.ShardState;
import dev.warren.storage.JournalOptions;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicatedJournalTest {
  private static final long TERM = 1;

  @TempDir Path directory;
  private final List<byte[]> entries = new ArrayList<>();

  /** A log that only keeps what is proposed. */
  private ReplicaLog log() {
    return (ReplicaLog)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {ReplicaLog.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("propose")) {
                entries.add((byte[]) arguments[1]);
              }
              return 0L;
            });
  }

  @Test
  void erasuresThatComeTogetherFillOneLogFile() throws IOException {
    try (var disk = new SimulatedDisk(directory, SimulatedDisk.Flaw.NONE)) {
      var options =
          new JournalOptions(
              512 << 10, disk, Runnable::run, Runnable::run, () -> {}, Assertions::fail);
      var replicated =
          new ReplicatedJournal(
              directory.resolve("journal"), options, log(), new Counters().commits());
      try (var journal = replicated.journal) {
        ShardState state = ShardState.recover(journal, 100, () -> true);
        replicated.countErasures(state.erasures()::count);
        replicated.lead(TERM);
        for (int key = 0; key < 50; key++) {
          new Commands(journal, state).erase(new KeyHash(key, 0));
          journal.endGroup();
        }

        for (int index = 0; index < entries.size(); index++) {
          replicated.accept(TERM, index + 1, Unpooled.wrappedBuffer(entries.get(index)), null);
        }
      }
    }

    assertThat(entries.stream().mapToLong(entry -> entry.length).sum())
        .isBetween((long) ReplicaLog.FILE_BYTES, 2L * ReplicaLog.FILE_BYTES);
  }
}
