package dev.warren.broker.salvage;

import static dev.warren.broker.salvage.StoppedNode.AUDIT;
import static dev.warren.broker.salvage.StoppedNode.ORDERS;
import static dev.warren.broker.salvage.StoppedNode.PEOPLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.Broker;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClientLimits;
import dev.warren.broker.salvage.StoppedNode.Held;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Message;
import dev.warren.queues.state.ConsumerOffset;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import dev.warren.queues.state.StateInternals;
import dev.warren.storage.Blocks;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.Directories;
import dev.warren.storage.MasterKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of damage, and what a salvage makes of it. */
class SalvageTest {
  @TempDir Path directory;
  private DataFiles files;
  private Path copy;
  private StoppedNode node;
  private String report;

  @BeforeEach
  void begin() throws IOException {
    files = new DataFiles(directory.resolve("data"));
    copy = directory.resolve("copy");
    StoppedNode.define(files.data());
    node = new StoppedNode(files.data());
  }

  @AfterEach
  void end() throws IOException {
    node.close();
  }

  /** Returns the position of each. */
  private List<Long> publish(int from, int to) throws IOException {
    List<Long> positions = new ArrayList<>();
    for (int number = from; number < to; number++) {
      node.publish(number, 50, 0, Entry.NEVER, List.of(ORDERS));
      positions.add(node.state.queue(ORDERS).newest(0).position());
    }
    node.sync();
    return positions;
  }

  private long append(int number, String key) throws IOException {
    node.append(number, 50, key);
    node.sync();
    return node.state.queue(PEOPLE).newest(0).position();
  }

  /** Goes on in the copy. */
  private void salvage() throws IOException {
    report = files.salvage(copy);
    node.close();
    node = new StoppedNode(copy);
  }

  private List<Integer> numbers(long queueId) {
    return node.held(queueId).stream().map(Held::number).toList();
  }

  @Test
  void soundDataIsCopiedWholeAndLeftAlone() throws IOException {
    node.publish(0, Message.CHUNK_BYTES + 9, 3, 7_000, List.of(ORDERS, AUDIT));
    publish(1, 300);
    append(300, "ada");
    node.commands.failed(node.entries(ORDERS).get(1), new Failures(2, 1, 1, false), 9);
    node.commands.claim(node.entries(ORDERS).get(2), 5, 6, 7);
    node.commands.advanceSender(8, 9, 0);
    node.commands.remember(ORDERS, StoppedNode.hash("id"), 10, true);
    node.commands.setConsumerOffset(
        PEOPLE,
        Octets.of("reader"),
        new ConsumerOffset(1, 0, 0, "payroll", new ConsumerOffset.Missed(3, 2, 1)));
    node.sync();
    List<Held> orders = node.held(ORDERS);
    // A torn tail.
    node.publish(301, Message.CHUNK_BYTES + 9, 0, Entry.NEVER, List.of(AUDIT));
    DataDirectory.open(files.data(), MasterKeys.NONE).close();
    Map<Path, String> before = files.fingerprint();

    assertThat(files.verify()).contains("unfinished write", "No damage. 302 messages in 3 queues");
    files.salvage(copy);
    assertThat(files.fingerprint()).isEqualTo(before);

    node.close();
    node = new StoppedNode(copy);
    assertThat(node.held(ORDERS)).isEqualTo(orders);
    assertThat(node.entries(AUDIT))
        .extracting(Entry::position)
        .containsExactly(node.entries(ORDERS).get(0).position());
    assertThat(node.entries(ORDERS).get(1).failures()).isEqualTo(new Failures(2, 1, 1, false));
    assertThat(node.state.queue(ORDERS).claim(5).numberOf(node.entries(ORDERS).get(2).id()))
        .isEqualTo(7);
    assertThat(node.state.senders().next(8)).isEqualTo(9);
    assertThat(node.state.queue(ORDERS).recentIds().seenMs(StoppedNode.hash("id"))).isEqualTo(10);
    assertThat(node.stream().consumerOffsets())
        .containsEntry(
            Octets.of("reader"),
            new ConsumerOffset(1, 0, 0, "payroll", new ConsumerOffset.Missed(3, 2, 1)));
    assertThat(node.stream().knows(StoppedNode.hash("ada"))).isTrue();
    assertThat(node.state.erasures().isTagged()).isTrue();
  }

  @Test
  void aDamagedBodyCostsOneMessageAndLaterRemovalsHold() throws IOException {
    node.commands.remember(ORDERS, StoppedNode.hash("id"), 10, true);
    List<Long> positions = publish(0, 5);
    node.commands.remove(ORDERS, 3, 1);
    node.nextSegment();
    files.flip(positions.get(1) + 60);
    salvage();
    assertThat(numbers(ORDERS)).containsExactly(0, 2, 4);
    assertThat(node.state.queue(ORDERS).remembersIds()).isFalse();
    assertThat(report)
        .contains(
            files.segment(positions.get(1)) + " at position ",
            "'orders' in vhost '/': 3 sound; 1 lost")
        .doesNotContain("at least");
  }

  @Test
  void afterALostEnqueueNoRemovalHitsTheWrongMessage() throws IOException {
    publish(0, 2);
    long lost = publish(2, 3).get(0);
    publish(3, 6);
    node.commands.remove(ORDERS, new long[] {0, 3});
    node.nextSegment();
    files.zero(lost - 20, 110);
    salvage();
    assertThat(numbers(ORDERS)).containsExactly(1, 3, 4, 5);
    assertThat(node.state.queue(ORDERS).subqueues().get(0).deliveredMark())
        .isGreaterThan(node.entries(ORDERS).get(3).sequence());
    assertThat(report).contains("Commands are lost", "about 1 were consumed and will come again");
  }

  @Test
  void anIdIsForgottenIfItsMessageIsAmongLostCommands() throws IOException {
    node.commands.remember(AUDIT, StoppedNode.hash("kept"), 10, true);
    node.publish(0, 50, 0, Entry.NEVER, List.of(AUDIT));
    node.commands.remember(ORDERS, StoppedNode.hash("stray"), 10, true);
    node.sync();
    long lost = publish(1, 2).get(0);
    node.nextSegment();
    files.zero(lost - 20, 200);
    salvage();
    assertThat(numbers(ORDERS)).isEmpty();
    assertThat(node.state.queue(ORDERS).remembersIds()).isFalse();
    assertThat(node.state.queue(AUDIT).remembersIds()).isTrue();
    assertThat(report)
        .contains("'orders' in vhost '/': 0 sound; its de-duplication ids are dropped");
  }

  @Test
  void aDamagedIndexPageLosesOnlyTheEntryThatWasHit() throws IOException {
    publish(0, 200);
    node.checkpoint();
    files.flip(
        StateInternals.pagePosition(node.entries(ORDERS).get(0))
            + Blocks.HEADER_BYTES
            + 7 * 40
            + 7);
    salvage();
    assertThat(numbers(ORDERS))
        .isEqualTo(IntStream.range(0, 200).filter(n -> n != 7).boxed().toList());
    assertThat(report).contains("199 sound; 1 lost");
  }

  @Test
  void anOutdatedRecordThatBecomesCurrentIsNamed() throws IOException {
    append(0, "ada");
    long newest = append(1, "ada");
    append(2, "bob");
    node.checkpoint();
    files.flip(newest + 70);
    salvage();
    assertThat(node.held(PEOPLE)).extracting(Held::offset).containsExactly(0L, 2L);
    assertThat(report).contains("1 lost (offsets 1)", "an OUTDATED one is now current: 'ada'");
  }

  @Test
  void anErasureHoldsThoughItsRemovalsAreLostAndNoOffsetIsUsedAgain() throws IOException {
    append(0, "ada");
    append(1, "bob");
    node.commands.remove(PEOPLE, 0, 1);
    long lost = append(2, "bob");
    node.commands.erase(StoppedNode.hash("ada"));
    node.nextSegment();
    files.zero(lost - 30, 60);
    salvage();
    assertThat(numbers(PEOPLE)).containsExactly(1);
    assertThat(node.stream().nextOffset()).isGreaterThan(2);
    assertThat(report).contains("below offset 2 may be OUTDATED");
  }

  @Test
  void missingAndCutSegmentsLoseWhatTheyHeld() throws IOException {
    List<Long> firsts = new ArrayList<>();
    for (int segment = 0; segment < 5; segment++) {
      node.nextSegment();
      firsts.add(publish(2 * segment, 2 * segment + 2).get(0));
      if (segment == 1) {
        node.checkpoint();
      }
    }
    node.close();
    node = new StoppedNode(directory.resolve("other"));
    files.cut(firsts.get(0) + 120);
    Directories.deleteTree(files.segment(firsts.get(2)).getParent());
    Directories.deleteTree(files.segment(firsts.get(4)).getParent());
    salvage();
    assertThat(numbers(ORDERS)).containsExactly(0, 2, 3, 6, 7);
    assertThat(report)
        .contains("cut short", files.segment(firsts.get(2)) + " at position 0: it is missing")
        .contains(files.segment(firsts.get(4)) + " at position 0: it is missing");
  }

  @Test
  void aDamagedCheckpointIsReplacedByItsSpareOrElseByTheCommands() throws IOException {
    publish(0, 3);
    node.commands.remove(ORDERS, 1, 1);
    node.checkpoint();
    DataFiles.flip(files.shard().resolve("checkpoint"), 7, 2);
    Files.delete(files.data().resolve("topology/checkpoint"));
    assertThat(files.verify()).contains("spare copy is sound", "Lost messages: 0. 2 messages in 3");

    Files.delete(files.shard().resolve("checkpoint"));
    Files.delete(files.shard().resolve("checkpoint.spare"));
    salvage();
    assertThat(numbers(ORDERS)).containsExactly(0, 2);
  }

  @Test
  void messagesWhoseQueueIsForgottenGetANewOne() throws IOException {
    publish(0, 3);
    Directories.deleteTree(files.data().resolve("topology"));
    salvage();
    assertThat(numbers(ORDERS)).containsExactly(0, 1, 2);
    assertThat(StoppedNode.topology(copy).queue(ORDERS).definition().vhost()).isEqualTo("salvaged");
    assertThat(report)
        .contains("Changes to the definitions are lost", "3 messages have lost their queue");
  }

  @Test
  void aNodeWhoseTopologyIsGoneDoesNotStartAndEmptyItsQueues() throws IOException {
    publish(0, 3);
    Path topology = files.data().resolve("topology");
    Directories.deleteTree(topology);
    var limits = new ClientLimits(1 << 20, 600_000, QueueType.CLASSIC);
    var options = new BrokerOptions("test", files.data(), 1, limits, 0, Long.MAX_VALUE);
    assertThatThrownBy(() -> Broker.open(options, failure -> {}).close())
        .isInstanceOf(DamagedJournalException.class)
        .hasMessageContaining(topology + " at position 0: it is missing");
    assertThat(topology).doesNotExist();
  }

  @Test
  void aRunningNodeAndATargetThatIsInUseAreRefused() throws IOException {
    assertThatThrownBy(() -> files.salvage(files.data().resolve("new")))
        .hasMessageContaining("lies within");
    assertThatThrownBy(() -> files.salvage(directory)).hasMessageContaining("not empty");
    assertThatThrownBy(new DataFiles(copy)::verify)
        .hasMessageContaining("not a Warren data directory");
    try (DataDirectory running = DataDirectory.open(files.data(), MasterKeys.NONE)) {
      assertThatThrownBy(new DataFiles(running.path())::verify).hasMessageContaining("locked");
    }
  }
}
