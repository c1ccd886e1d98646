package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.SimulatedDisk;
import dev.warren.broker.counting.Counters;
import dev.warren.broker.message.DropCounts;
import dev.warren.broker.queue.Commands;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.queue.ShardState;
import dev.warren.broker.topology.Topology;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.RecordKind;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicatedJournalTest {
  private static final long TERM = 1;
  private static final int SMALL = 100;
  private static final int LARGE = 100 << 10;

  @TempDir Path directory;
  private final List<byte[]> entries = new ArrayList<>();
  private SimulatedDisk disk;
  private ReplicatedJournal replicated;
  private int committed;

  @BeforeEach
  void open() throws IOException {
    disk = new SimulatedDisk(directory, SimulatedDisk.Flaw.NONE);
    var options =
        new JournalOptions(8 << 20, disk, Runnable::run, Runnable::run, () -> {}, Assertions::fail);
    replicated =
        new ReplicatedJournal(
            directory.resolve("journal"), options, log(), new Counters().commits());
  }

  @AfterEach
  void close() throws IOException {
    replicated.journal.close();
    disk.close();
  }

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

  private void commitAll() {
    for (; committed < entries.size(); committed++) {
      replicated.accept(TERM, committed + 1, Unpooled.wrappedBuffer(entries.get(committed)), null);
    }
  }

  @Test
  void erasuresThatComeTogetherFillOneLogFile() {
    ShardState state = ShardState.recover(replicated.journal, 100, () -> true);
    replicated.countErasures(state.erasures()::count);
    replicated.lead(TERM);
    for (int key = 0; key < 50; key++) {
      new Commands(replicated.journal, state).erase(new KeyHash(key, 0));
      replicated.journal.endGroup();
    }

    commitAll();

    assertThat(proposedBytes()).isBetween((long) ReplicaLog.FILE_BYTES, 2L * ReplicaLog.FILE_BYTES);
  }

  @Test
  void whatArrivesDuringAHeavyCommitBecomesOneEntry() {
    Shard shard = leadingShard();
    decide(shard, LARGE);
    for (int i = 0; i < 5; i++) {
      decide(shard, SMALL);
    }
    assertThat(entries).hasSize(1);

    commitAll();
    shard.step();

    assertThat(entries).hasSize(2);
    assertThat(entries.get(1)).hasSizeGreaterThan(5 * SMALL);
  }

  @Test
  void lightTrafficWaitsForNoCommitOnceHeavyTrafficHasPassed() {
    Shard shard = leadingShard();
    for (int i = 0; i < 10; i++) {
      decide(shard, i == 0 ? LARGE : SMALL);
      commitAll();
    }

    for (int i = 0; i < 5; i++) {
      decide(shard, SMALL);
    }

    assertThat(entries).hasSize(15);
  }

  @Test
  void moreThanOneStepCanTakeIsProposedWithoutWaitingForCommits() {
    Shard shard = leadingShard();
    for (int i = 0; i < 40; i++) {
      ask(shard, LARGE);
    }

    for (int i = 0; i < 40; i++) {
      shard.step();
    }

    assertThat(proposedBytes()).isGreaterThan(40L * LARGE);
  }

  private long proposedBytes() {
    return entries.stream().mapToLong(entry -> entry.length).sum();
  }

  private Shard leadingShard() {
    var node =
        new Surroundings(
            new Topology(),
            null,
            null,
            disk,
            new DropCounts(),
            new Counters(),
            () -> Instant.EPOCH);
    var shard = new Shard("a", replicated.journal, replicated, SimulatedNode.ROOMY, node, () -> {});
    replicated.lead(TERM);
    shard.lead(List.of()).resume();
    return shard;
  }

  private void ask(Shard shard, int bytes) {
    shard.ask(leader -> replicated.journal.append(RecordKind.COMMANDS, bytes).writeZero(bytes));
  }

  private void decide(Shard shard, int bytes) {
    ask(shard, bytes);
    shard.step();
  }
}
