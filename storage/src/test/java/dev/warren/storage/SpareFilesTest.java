package dev.warren.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpareFilesTest {
  private static final String DEAD = "dddddddddddd";

  @TempDir Path temporary;
  private final FailingDisk disk = new FailingDisk();
  private final Random random = new Random(1);
  private JournalFiles files;
  private Notebook notebook;
  private int crashes;

  @AfterEach
  void close() throws IOException {
    notebook.close();
    assertThat(notebook.failures).isEmpty();
  }

  /** Fills segments 1 to 3 with bytes that nothing needs, and begins the fourth. */
  private void flood(boolean encrypted) throws IOException {
    Path data = Files.createDirectory(temporary.resolve("data"));
    if (encrypted) {
      Path key =
          Files.writeString(
              temporary.resolve("key"), Base64.getEncoder().encodeToString(FileCipher.random(32)));
      disk.encryption = Encryption.open(data, MasterKeys.read(key, null), disk);
    }
    files = new JournalFiles(data.resolve("shards/0"));
    notebook = new Notebook(files.directory(), disk);
    notebook.journal.reuseFiles();
    while (notebook.segment() < 3) {
      notebook
          .journal
          .append(RecordKind.BLOCKS, 6_000)
          .writeCharSequence(DEAD.repeat(500), StandardCharsets.US_ASCII);
      notebook.journal.endGroup();
    }
    notebook.fillUpTo(4, random);
  }

  /** Leaves the journal at the start of segment 5, in the file that was the first's. */
  private void reuse(boolean encrypted) throws IOException {
    flood(encrypted);
    notebook.journal.checkpointNow(notebook.state());
    notebook.fillUpTo(5, random);
    assertThat(spares()).hasSize(2);
  }

  private void syncAndMark() {
    notebook.journal.endGroup();
    notebook.rest();
  }

  private List<Path> spares() throws IOException {
    return Directories.list(files.directory()).stream().filter(SpareFiles::isSpare).toList();
  }

  private boolean showsDeadBytes() throws IOException {
    return files.contents().values().stream()
        .anyMatch(bytes -> StandardCharsets.ISO_8859_1.decode(bytes).toString().contains(DEAD));
  }

  /** Leaves the files as a killed process would. They keep their place, which a key depends on. */
  private void kill() throws IOException {
    Map<Path, ByteBuffer> left = files.contents();
    notebook.close();
    Files.move(files.directory(), temporary.resolve("closed" + crashes++));
    for (var file : left.entrySet()) {
      Files.createDirectories(file.getKey().getParent());
      Files.write(file.getKey(), file.getValue().array());
    }
  }

  private void assertRecovers() throws IOException {
    List<String> written = notebook.lines;
    notebook = new Notebook(files.directory(), disk);
    assertThat(notebook.lines).isEqualTo(written);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aKillFindsNothingTornInAReusedFile(boolean encrypted) throws IOException {
    reuse(encrypted);
    for (int round = 0; round < 5; round++) {
      notebook.journal.reuseFiles();
      notebook.writeGroup(random);
      notebook.fillUpTo(notebook.segment() + 3, random);
      notebook.journal.checkpointNow(notebook.state());
      assertThat(spares()).isNotEmpty();
      notebook.fillUpTo(notebook.segment() + 1, random);
      notebook.write(random.nextInt(5_000));
      syncAndMark();
      kill();

      Inspection inspection = new Inspection(files.directory(), disk.encryption);
      inspection.findDamage();
      assertThat(inspection.damage()).isEmpty();
      assertThat(inspection.hasTornTail()).isFalse();
      assertRecovers();
      assertThat(files.torn()).isEmpty();
      assertThat(spares()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oldBytesAreOnlyATornTailIfTheirMarkerIsLost(boolean encrypted) throws IOException {
    reuse(encrypted);
    syncAndMark();
    kill();
    for (Path file : Directories.list(files.segment(5).getParent())) {
      if (file.getFileName().toString().startsWith("end-")) {
        Files.delete(file);
      }
    }

    assertRecovers();
    assertThat(files.torn()).hasSize(1);
  }

  @Test
  void aSpareHasNoRecord() throws IOException {
    reuse(false);
    RecordFormat format =
        new RecordFormat(Checkpoint.read(files.directory(), Encryption.OFF).stamp());

    for (Path spare : spares()) {
      ByteBuf bytes = Mapping.of(spare);
      assertThat(format.find(bytes, 0)).isEqualTo(-1);
      bytes.release();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSyncedWriteThatTheDiskLostIsDamageThoughItsOldMarkerShows(boolean cut) throws IOException {
    reuse(false);
    notebook.write(12_000);
    syncAndMark();
    byte[] before = Files.readAllBytes(files.segment(5));
    int lost = Position.offset(notebook.write(9_000));
    syncAndMark();
    notebook.write(9_000);
    syncAndMark();
    assertThat(notebook.segment()).isEqualTo(5);
    if (cut) {
      notebook.journal.stopReusingFiles();
    }
    kill();
    JournalFiles.overwrite(files.segment(5), lost, Arrays.copyOfRange(before, lost, lost + 8_500));

    assertThatThrownBy(() -> new Notebook(files.directory(), disk))
        .isInstanceOf(DamagedJournalException.class);
    notebook = new Notebook(temporary.resolve("other"));
  }

  @Test
  void aSalvageIsNotOfferedOldRecordsThatALostWriteUncovers() throws IOException {
    reuse(false);
    syncAndMark();
    byte[] before = Files.readAllBytes(files.segment(5));
    int from = Position.offset(notebook.write(1));
    for (int line = 0; line < 4; line++) {
      notebook.write(12_000);
    }
    syncAndMark();
    int to = Position.offset(notebook.write(1)) - RecordFormat.HEADER_BYTES;
    syncAndMark();
    assertThat(notebook.segment()).isEqualTo(5);
    kill();
    JournalFiles.overwrite(files.segment(5), from, Arrays.copyOfRange(before, from, to));
    StringBuilder offered = new StringBuilder();

    new Inspection(files.directory(), Encryption.OFF)
        .replay(
            new Inspection.Visitor() {
              @Override
              public void commands(ByteBuf bytes, int start, int end, long base) {}

              @Override
              public void gap(long maxBytes) {}

              @Override
              public void damagedBytes(ByteBuf bytes, int start, int end, long base) {
                offered.append(bytes.toString(start, end - start, StandardCharsets.ISO_8859_1));
              }
            });

    assertThat(offered).contains(DEAD).doesNotContain(DEAD.repeat(500));
    notebook = new Notebook(temporary.resolve("other"));
  }

  @Test
  void aFileThatIsStillReadIsNotReused() throws IOException {
    flood(false);
    ByteBuf delivery = notebook.journal.segments().bytes(Position.of(1, 0)).retain();
    byte[] content = ByteBufUtil.getBytes(delivery, 0, Notebook.SEGMENT_BYTES);

    notebook.journal.checkpointNow(notebook.state());
    assertThat(spares()).hasSize(2);
    notebook.fillUpTo(8, random);

    assertThat(ByteBufUtil.getBytes(delivery, 0, Notebook.SEGMENT_BYTES)).isEqualTo(content);
    delivery.release();
  }

  @Test
  void aSearchLeavesNothingOfDeadSegments() throws IOException {
    reuse(false);
    assertThat(showsDeadBytes()).isTrue();

    notebook.journal.search(new long[] {1}, null);

    assertThat(showsDeadBytes()).isFalse();
    notebook.fillUpTo(7, random);
    kill();
    assertRecovers();
    assertThat(files.torn()).isEmpty();
  }

  @Test
  void noSegmentThatASearchHasSeenIsKeptLater() throws IOException {
    flood(false);
    notebook.journal.search(new long[] {1}, null);
    notebook.journal.reuseFiles();

    notebook.journal.checkpointNow(notebook.state());

    assertThat(showsDeadBytes()).isFalse();
  }

  @Test
  void aStopLeavesNothingOfDeadSegments() throws IOException {
    reuse(false);

    notebook.close();

    assertThat(showsDeadBytes()).isFalse();
    assertRecovers();
  }

  @Test
  void aSpareThatCannotBeWipedIsDeleted() throws IOException {
    flood(false);
    disk.fails = SpareFiles::isSpare;

    notebook.journal.checkpointNow(notebook.state());

    assertThat(showsDeadBytes()).isFalse();
  }
}
