package dev.warren.broker.salvage;

import static dev.warren.broker.salvage.StoppedNode.AUDIT;
import static dev.warren.broker.salvage.StoppedNode.ORDERS;
import static dev.warren.broker.salvage.StoppedNode.PEOPLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.salvage.StoppedNode.Held;
import dev.warren.queues.message.Message;
import dev.warren.queues.state.Compaction;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.StateInternals;
import dev.warren.storage.Blocks;
import dev.warren.storage.Position;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Wherever bytes are flipped or zeroed, what they did not touch comes back, and the rest is told.
 */
class RandomDamageTest {
  private static final int SEEDS = Integer.getInteger("salvage.seeds", 8);

  /** A message also needs the commands around it, and a record's header. */
  private static final int MARGIN_BYTES = 64;

  private record Span(long from, long to) {
    boolean meets(Span other) {
      return from < other.to && other.from < to;
    }
  }

  @TempDir Path directory;
  private final Map<Long, Set<Integer>> everHeld = new HashMap<>();
  private final Map<Long, List<Held>> live = new HashMap<>();

  /** By a message's number, all bytes that it depends on. */
  private final Map<Integer, List<Span>> spans = new HashMap<>();

  private final List<Span> targets = new ArrayList<>();
  private Random random;
  private int published;

  static IntStream seeds() {
    return IntStream.range(0, SEEDS);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whatIsUntouchedComesBackAndTheRestIsListed(int seed) throws IOException {
    random = new Random(new Random(seed).nextLong());
    DataFiles files = new DataFiles(directory.resolve("data"));
    fill(files.data());
    List<Span> damage = new ArrayList<>();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      damage.add(damageAtRandom(files));
    }

    Path copy = directory.resolve("copy");
    String report = files.salvage(copy);

    try (StoppedNode salvaged = new StoppedNode(copy)) {
      for (long id : StoppedNode.NAMES.keySet()) {
        check(id, salvaged.held(id), damage, report);
      }
    }
  }

  private void check(long id, List<Held> found, List<Span> damage, String report) {
    String name = "queue '" + StoppedNode.NAMES.get(id) + "' in vhost '/'";
    Set<Integer> unseen = new HashSet<>(everHeld.get(id));
    assertThat(found.stream().filter(held -> !unseen.remove(held.number())))
        .as("invented or doubled: %s", report)
        .isEmpty();
    List<Held> untouched = new ArrayList<>(live.get(id));
    untouched.removeIf(
        held ->
            spans.get(held.number()).stream().anyMatch(s -> damage.stream().anyMatch(s::meets)));
    assertThat(found.stream().filter(new HashSet<>(untouched)::contains).toList())
        .as("%s", report)
        .isEqualTo(untouched);

    if (report.contains("Commands are lost")) {
      assertThat(report).contains(name, "at least");
      return;
    }
    Set<Held> expected = new HashSet<>(live.get(id));
    assertThat(found.stream().filter(held -> !expected.contains(held))).as(report).isEmpty();
    int missing = live.get(id).size() - found.size();
    if (missing > 0) {
      assertThat(report).containsPattern(name + ": " + found.size() + " sound; \\d+ lost");
    }
  }

  private Span damageAtRandom(DataFiles files) throws IOException {
    Span target = targets.get(random.nextInt(targets.size()));
    long at =
        random.nextBoolean()
            ? random.nextLong(target.from, target.to)
            : target.to - random.nextInt(2 * MARGIN_BYTES);
    if (random.nextBoolean()) {
      DataFiles.flip(files.segment(at), Position.offset(at), 1 << random.nextInt(8));
      return new Span(at, at + 1);
    }
    int length = 1 + random.nextInt(random.nextBoolean() ? 20 : 4_096);
    files.zero(at, length);
    return new Span(at, at + length);
  }

  private void fill(Path data) throws IOException {
    StoppedNode.define(data);
    try (StoppedNode node = new StoppedNode(data)) {
      work(node);
      Compaction.empty(1, node.journal, node.state);
      work(node);
      node.checkpoint();
      for (long id : StoppedNode.NAMES.keySet()) {
        for (Entry entry : node.entries(id)) {
          long page = StateInternals.pagePosition(entry);
          if (page >= 0) {
            depend(node.numberOf(entry), page, page + StateInternals.pageSize(entry));
          }
        }
      }
      work(node);
      work(node);
      for (long id : StoppedNode.NAMES.keySet()) {
        live.put(id, node.held(id));
        for (Entry entry : node.entries(id)) {
          int number = node.numberOf(entry);
          depend(number, entry.position(), entry.position() + StateInternals.blockSize(entry));
          for (long chunk : StateInternals.chunksOf(node.state, entry)) {
            depend(
                number,
                chunk,
                chunk + Blocks.size(node.journal.segments().bytes(chunk), Position.offset(chunk)));
          }
        }
      }
    }
  }

  private void depend(int number, long from, long to) {
    Span span = new Span(from - MARGIN_BYTES, to + MARGIN_BYTES);
    spans.computeIfAbsent(number, n -> new ArrayList<>()).add(span);
    targets.add(span);
  }

  private void work(StoppedNode node) throws IOException {
    node.publish(
        nextFor(List.of(ORDERS)), Message.CHUNK_BYTES + 100, 0, Entry.NEVER, List.of(ORDERS));
    node.sync();
    for (int group = 0; group < 8; group++) {
      for (int left = 10 + random.nextInt(30); left > 0; left--) {
        publish(node);
      }

      long id = random.nextBoolean() ? ORDERS : AUDIT;
      node.entries(id).stream().filter(e -> random.nextInt(20) == 0).forEach(node.commands::remove);
      node.sync();
    }
    node.nextSegment();
  }

  private void publish(StoppedNode node) {
    int size = 8 + random.nextInt(200);
    if (random.nextInt(3) == 0) {
      node.append(nextFor(List.of(PEOPLE)), size, "key-" + random.nextInt(30));
    } else {
      long deadlineMs = random.nextBoolean() ? Entry.NEVER : 5_000 + random.nextInt(1_000);
      int priority = random.nextInt(8) == 0 ? 5 : 0;
      List<Long> queues = random.nextBoolean() ? List.of(ORDERS) : List.of(AUDIT, ORDERS);
      node.publish(nextFor(queues), size, priority, deadlineMs, queues);
    }
  }

  private int nextFor(List<Long> queues) {
    queues.forEach(id -> everHeld.computeIfAbsent(id, key -> new HashSet<>()).add(published));
    return published++;
  }
}
