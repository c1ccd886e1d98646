package dev.warren.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damages a journal of four segments, all synced, as a crash left it. */
class DamageTest {
  private static final int LINE_BYTES = 3_000;

  @TempDir Path directory;
  private JournalFiles files;
  private List<String> written;

  /** Where each record with a line begins. */
  private final List<Long> records = new ArrayList<>();

  @BeforeEach
  void writeJournal() throws IOException {
    files = new JournalFiles(directory);
    try (Notebook notebook = new Notebook(directory)) {
      do {
        records.add(notebook.write(LINE_BYTES) - RecordFormat.HEADER_BYTES);
        notebook.journal.endGroup();
        notebook.journal.syncNow();
      } while (notebook.segment() < 4);
      notebook.rest();
      written = notebook.lines;
    }
  }

  @Test
  void aFlippedBitInAnyRecordIsReportedWhereItIs() throws IOException {
    Random random = new Random(1);
    for (long record : records) {
      long bit = record + random.nextInt(random.nextBoolean() ? 32 : LINE_BYTES);
      files.flip(bit);
      assertDamagedAt(record);
      files.flip(bit);
    }
    assertThat(Notebook.read(directory)).isEqualTo(written);
  }

  @Test
  void aZeroedRangeIsReported() throws IOException {
    long record = records.get(40);
    JournalFiles.overwrite(fileOf(record), Position.offset(record) + 100, new byte[20_000]);
    assertDamagedAt(record);
  }

  @Test
  void aShortenedSegmentIsReported() throws IOException {
    long record = records.get(40);
    JournalFiles.shorten(fileOf(record), Position.offset(record) + 100);
    assertDamagedAt(record);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aSegmentThatIsHeadlessEmptyOrMissingIsNamed(int number) throws IOException {
    Path file = files.segment(number);
    JournalFiles.overwrite(file, 0, new byte[8_192]);
    assertDamaged(file);
    JournalFiles.shorten(file, 0);
    assertDamaged(file);
    Files.delete(file);
    assertDamaged(file);
    new Segment(directory, number, Encryption.OFF).delete();
    assertDamaged(file);
  }

  @Test
  void theSealVouchesForTheLastRecordAndTheLastSegment() throws IOException {
    long last;
    try (Notebook notebook = new Notebook(directory)) {
      last = notebook.write(10);
      notebook.journal.checkpointNow(notebook.state());
    }
    files.flip(last);
    assertDamagedAt(last - RecordFormat.HEADER_BYTES);
    JournalFiles.shorten(fileOf(last), Position.offset(last));
    assertDamaged(fileOf(last)).hasMessageContaining("cut short");
    new Segment(directory, Position.segment(last), Encryption.OFF).delete();
    assertDamaged(fileOf(last)).hasMessageContaining("missing");
  }

  @Test
  void aNewestSegmentThatVanishesAfterACrashIsNoticed() throws IOException {
    Path newest = files.segment(4);
    JournalFiles.shorten(newest, 0);
    assertDamaged(newest);
    new Segment(directory, 4, Encryption.OFF).delete();
    assertDamaged(newest).hasMessageContaining("missing");
    for (int number = 1; number < 4; number++) {
      new Segment(directory, number, Encryption.OFF).delete();
    }
    assertDamaged(files.segment(1));
  }

  @Test
  void aBlockBehindTheCheckpointIsCheckedWhenItIsRead() throws IOException {
    long block;
    try (Notebook notebook = new Notebook(directory)) {
      block = JournalTest.writeBlock(notebook.journal, "a message");
      notebook.journal.segments().retain(block, 1);
      notebook.fillUpTo(6, new Random(1));
      notebook.journal.checkpointNow(notebook.state());
    }
    files.flip(block + Blocks.HEADER_BYTES);
    try (Notebook notebook = new Notebook(directory)) {
      assertThatThrownBy(() -> notebook.journal.segments().verified(block))
          .isInstanceOf(DamagedJournalException.class)
          .hasMessageContaining(fileOf(block) + " at position " + Position.offset(block));
    }
  }

  @Test
  void aBlockThatHasPassedIsCheckedAgainInTheNextGroup() throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      long block = JournalTest.writeBlock(notebook.journal, "a message");
      notebook.journal.endGroup();
      Segments segments = notebook.journal.segments();
      segments.verifiedInGroup(block);

      files.flip(block + Blocks.HEADER_BYTES);
      assertThatThrownBy(() -> segments.verified(block))
          .isInstanceOf(DamagedJournalException.class);
      notebook.journal.endGroup();
      assertThatThrownBy(() -> segments.verifiedInGroup(block))
          .isInstanceOf(DamagedJournalException.class);
    }
  }

  @Test
  void aBadOrMissingCheckpointIsReported() throws IOException {
    Path checkpoint = Checkpoint.file(directory);
    for (int at = 0; at < Files.size(checkpoint); at++) {
      JournalFiles.flip(checkpoint, at);
      assertRefused().hasMessageContaining(checkpoint.toString());
      JournalFiles.flip(checkpoint, at);
    }
    for (long length = Files.size(checkpoint) - 1; length >= 0; length--) {
      JournalFiles.shorten(checkpoint, length);
      assertDamaged(checkpoint);
    }
    Files.delete(checkpoint);
    assertDamaged(checkpoint);
    for (Segment segment : Segment.list(directory, Encryption.OFF)) {
      segment.delete();
    }
    assertDamaged(checkpoint);
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    int newer = Checkpoint.FORMAT_VERSION + 1;
    JournalFiles.overwrite(
        Checkpoint.file(directory), 4, ByteBuffer.allocate(4).putInt(newer).array());
    assertRefused().hasMessageContainingAll("format version " + newer, "use a newer Warren");
  }

  @Test
  void aVersionThatNoWarrenWritesIsDamage() throws IOException {
    Path checkpoint = Checkpoint.file(directory);
    JournalFiles.overwrite(checkpoint, 4, new byte[] {0x40});
    assertDamaged(checkpoint);
  }

  private Path fileOf(long position) {
    return files.segment(Position.segment(position));
  }

  /** The position given is where sound data ends, so Chronicle's own bytes may lie between. */
  private void assertDamagedAt(long record) throws IOException {
    String message = assertDamaged(fileOf(record)).actual().getMessage();
    int reported = Integer.parseInt(message.replaceAll(".* at position (\\d+).*", "$1"));
    assertThat(reported).isBetween(Position.offset(record) - 2_048, Position.offset(record));
  }

  private AbstractThrowableAssert<?, ? extends Throwable> assertDamaged(Path file)
      throws IOException {
    return assertRefused()
        .isInstanceOf(DamagedJournalException.class)
        .hasMessageContaining(file + " at position ");
  }

  private AbstractThrowableAssert<?, ? extends Throwable> assertRefused() throws IOException {
    Map<Path, ByteBuffer> before = files.contents();
    var refusal = assertThatThrownBy(() -> Notebook.read(directory));
    assertThat(files.contents()).as("the files are left as found").isEqualTo(before);
    return refusal;
  }
}
