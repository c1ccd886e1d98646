package dev.warren.management.audit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.node.AuditLines;
import dev.warren.management.http.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditStoreTest {
  private static final long FILE_BYTES = 1 << 20;

  @TempDir Path directory;

  private AuditStore open(String node) throws IOException {
    return new AuditStore(
        Files.createDirectories(directory.resolve(node)), FILE_BYTES, AuditLines::unencrypted);
  }

  private static ObjectNode entry(long time, String target) {
    return Json.object().put("time", time).put("target", target);
  }

  /** Returns the batch for the other stores. */
  private static JsonNode add(AuditStore store, ObjectNode... entries) throws IOException {
    return store.addAll(List.of(entries));
  }

  private static void copy(AuditStore from, AuditStore to) throws IOException {
    JsonNode batch = from.lackedBy(to.lastNumbers());
    if (!batch.isEmpty()) {
      to.copy(batch);
      copy(from, to);
    }
  }

  private static List<String> targets(AuditStore store) throws IOException {
    List<String> targets = new ArrayList<>();
    store.read(entry -> targets.add(entry.path("target").asText()));
    return targets;
  }

  @Test
  void entriesReachANodeThatNeverMetTheirAuthor() throws IOException {
    AuditStore author = open("a");
    add(author, entry(2_000, "one"));
    add(author, entry(1_000, "after the clock was set back"));
    copy(author, open("b"));
    copy(open("b"), open("c"));
    assertThat(targets(open("c"))).containsExactly("one", "after the clock was set back");
  }

  @Test
  void aBatchThatIsSentUnaskedIsNextOnlyAfterAllEarlierOnes() throws IOException {
    AuditStore author = open("a");
    AuditStore peer = open("b");
    JsonNode first = add(author, entry(1, "one"));
    JsonNode second = add(author, entry(2, "two"), entry(2, "three"));

    assertThat(peer.isNext(second)).isFalse();
    assertThat(peer.isNext(first)).isTrue();
    peer.copy(first);
    assertThat(peer.isNext(second)).isTrue();
    peer.copy(second);
    assertThat(targets(peer)).containsExactly("one", "two", "three");
  }

  @Test
  void aBatchThatComesTwiceIsKeptOnce() throws IOException {
    AuditStore author = open("a");
    AuditStore peer = open("b");
    add(author, entry(1, "one"));
    JsonNode batch = author.lackedBy(peer.lastNumbers());
    peer.copy(batch);
    peer.copy(batch);
    assertThat(targets(peer)).containsExactly("one");
  }

  @Test
  void aReplacedNodeGetsItsOldEntriesBack() throws IOException {
    add(open("a"), entry(1, "old"));
    copy(open("a"), open("b"));
    AuditStore replacement = open("a, emptied");
    add(replacement, entry(2, "new"));
    copy(open("b"), replacement);
    assertThat(targets(replacement)).containsExactlyInAnyOrder("old", "new");
  }

  @Test
  void entriesOfFormatVersionOneAreCopiedOnce() throws IOException {
    List<String> old = IntStream.range(0, 2_500).mapToObj(Integer::toString).toList();
    Files.write(
        Files.createDirectories(directory.resolve("a")).resolve("audit.jsonl"),
        old.stream().map(target -> entry(5, target).toString()).toList());
    copy(open("a"), open("b"));
    add(open("a"), entry(5, "new"));
    copy(open("a"), open("b"));
    assertThat(targets(open("b"))).hasSize(old.size() + 1).containsAll(old).endsWith("new");
  }
}
