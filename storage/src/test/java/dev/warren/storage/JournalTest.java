package dev.warren.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  @TempDir Path directory;

  @RepeatedTest(5)
  void everyEndedGroupReturnsAndNothingIsCalledTorn(RepetitionInfo seed) throws IOException {
    Random random = new Random(seed.getCurrentRepetition());
    List<String> written = List.of();
    int lastSegment = 0;
    for (int life = 0; life < 6; life++) {
      try (Notebook notebook = new Notebook(directory)) {
        assertThat(notebook.lines).isEqualTo(written);
        for (int left = 1 + random.nextInt(60); left > 0; left--) {
          notebook.writeGroup(random);
          switch (random.nextInt(20)) {
            case 0 -> notebook.journal.checkpointSoon(notebook.state());
            case 1 -> notebook.journal.rollDeadSegment();
            case 2 -> notebook.rest();
            case 3, 4, 5 -> notebook.journal.syncSoon();
            default -> {}
          }
        }
        assertThat(notebook.failures).isEmpty();
        written = notebook.lines;
        lastSegment = notebook.segment();
      }
    }
    assertThat(Notebook.read(directory)).isEqualTo(written);
    assertThat(new JournalFiles(directory).torn()).isEmpty();
    assertThat(lastSegment).isGreaterThan(15);
  }

  @Test
  void aGroupOverSeveralSegmentsReturnsOnlyIfItWasEnded() throws IOException {
    List<String> ended;
    try (Notebook notebook = new Notebook(directory)) {
      writeUpTo(4, notebook);
      notebook.journal.endGroup();
      ended = List.copyOf(notebook.lines);
      writeUpTo(7, notebook);
      notebook.journal.syncNow();
    }
    assertThat(Notebook.read(directory)).isEqualTo(ended);
    assertThat(new JournalFiles(directory).segmentNumbers()).containsExactly(1, 2, 3, 4);
  }

  private static void writeUpTo(int segment, Notebook notebook) {
    do {
      notebook.write(5_000);
    } while (notebook.segment() < segment);
  }

  @Test
  void onlyCommandsAfterTheCheckpointAreReplayed() throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      notebook.write(10);
      notebook.journal.checkpointNow(notebook.state());
      notebook.write(10);
      writeBlock(notebook.journal, "not a command");
      notebook.write(10);
      notebook.journal.endGroup();
    }
    try (Notebook notebook = new Notebook(directory)) {
      assertThat(notebook.lines).hasSize(3);
      assertThat(notebook.replayed).isEqualTo(2);
    }
  }

  @Test
  void aCheckpointDeletesTheSegmentsThatNothingRetains() throws IOException {
    Random random = new Random(1);
    JournalFiles files = new JournalFiles(directory);
    long block;
    try (Notebook notebook = new Notebook(directory)) {
      notebook.fillUpTo(2, random);
      block = writeBlock(notebook.journal, "kept");
      notebook.journal.segments().retain(block, 12);
      notebook.fillUpTo(5, random);
      assertThat(files.segmentNumbers()).containsExactly(1, 2, 3, 4, 5);
      assertThat(notebook.journal.segments().sparse()).containsExactly(2);

      notebook.journal.checkpointNow(notebook.state());
      assertThat(files.segmentNumbers()).containsExactly(2, 5);
    }
    try (Notebook notebook = new Notebook(directory)) {
      Segments segments = notebook.journal.segments();
      ByteBuf held = segments.verified(block).retain();
      segments.release(block, 12);
      notebook.journal.checkpointNow(notebook.state());

      assertThat(files.segmentNumbers()).containsExactly(5);
      assertThat(held.slice(Position.offset(block) + Blocks.HEADER_BYTES, 4))
          .as("a retained buffer outlives its file")
          .isEqualTo(text("kept"));
      held.release();
    }
  }

  @Test
  void aBlockCanBeReadWhileItsRecordIsStillOpen() throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      for (String content : List.of("one", "two")) {
        long block = writeBlock(notebook.journal, content);
        ByteBuf bytes = notebook.journal.segments().verified(block);
        assertThat(bytes.slice(Position.offset(block) + Blocks.HEADER_BYTES, 3))
            .isEqualTo(text(content));
      }
      notebook.write(10);
      notebook.journal.endGroup();
    }
    assertThat(Notebook.read(directory)).hasSize(1);
  }

  static long writeBlock(Journal journal, String content) {
    ByteBuf out = journal.append(RecordKind.BLOCKS, Blocks.HEADER_BYTES + content.length());
    int start = Blocks.begin(out);
    new Blocks().end(out.writeBytes(text(content)), start);
    return journal.appendBase() + start;
  }

  private static ByteBuf text(String content) {
    return Unpooled.wrappedBuffer(content.getBytes(UTF_8));
  }

  @Test
  void anAppendAboveASixthOfASegmentIsRefused() throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      int limit = Notebook.SEGMENT_BYTES / 6;
      notebook.journal.append(RecordKind.BLOCKS, limit).writeZero(limit);
      assertThatThrownBy(() -> notebook.journal.append(RecordKind.BLOCKS, limit + 1))
          .hasMessageContaining("do not fit");
    }
  }

  @Test
  void chroniclesOwnTailerReadsTheSegments() throws IOException {
    List<String> written;
    try (Notebook notebook = new Notebook(directory)) {
      notebook.fillUpTo(3, new Random(1));
      written = notebook.lines;
    }
    assertThat(tail()).isEqualTo(written);
    assertThat(Notebook.read(directory)).isEqualTo(written);
    assertThat(tail()).as("after recovery has shortened the files").isEqualTo(written);
  }

  private List<String> tail() throws IOException {
    List<String> lines = new ArrayList<>();
    for (Segment segment : Segment.list(directory, Encryption.OFF)) {
      try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(segment.directory).build();
          ExcerptTailer tailer = queue.createTailer()) {
        for (boolean more = true; more; ) {
          more =
              tailer.readBytes(
                  excerpt -> {
                    ByteBuf run = Unpooled.wrappedBuffer(excerpt.toByteArray());
                    for (int at = 0, end; at < run.capacity(); ) {
                      end = RecordFormat.end(run, at);
                      lines.addAll(
                          Notebook.decode(
                              run.duplicate().setIndex(at + RecordFormat.HEADER_BYTES, end)));
                      at = RecordFormat.align(end) + SegmentAppender.EXCERPT_HEADER_BYTES;
                    }
                  });
        }
      }
    }
    return lines;
  }
}
