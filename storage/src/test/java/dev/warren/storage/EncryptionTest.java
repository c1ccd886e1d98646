package dev.warren.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptionTest {
  private static final String SECRET = "xxxxxxxxxxxx";

  @TempDir Path temporary;
  private final FailingDisk disk = new FailingDisk();
  private final Random random = new Random(1);
  private Path data;
  private Path journal;
  private MasterKeys keys;

  @BeforeEach
  void makeKey() throws IOException {
    data = Files.createDirectory(temporary.resolve("data"));
    journal = data.resolve("shards/0");
    keys = MasterKeys.read(keyFile("first"), null);
  }

  private Path keyFile(String name) throws IOException {
    return Files.writeString(
        temporary.resolve(name), Base64.getEncoder().encodeToString(FileCipher.random(32)) + "\n");
  }

  private Notebook open() throws IOException {
    disk.encryption = Encryption.open(data, keys, disk);
    return new Notebook(journal, disk);
  }

  private List<String> read() throws IOException {
    try (Notebook notebook = open()) {
      return notebook.lines;
    }
  }

  private static List<String> fill(Notebook opened, int segments, Random random)
      throws IOException {
    try (Notebook notebook = opened) {
      notebook.fillUpTo(segments, random);
      notebook.rest();
      return notebook.lines;
    }
  }

  private Map<Path, ByteBuffer> files() throws IOException {
    return new JournalFiles(data).contents();
  }

  private List<Path> showingTheSecret() throws IOException {
    Map<Path, ByteBuffer> files = files();
    files
        .values()
        .removeIf(bytes -> !StandardCharsets.ISO_8859_1.decode(bytes).toString().contains(SECRET));
    return List.copyOf(files.keySet());
  }

  private Path segment(Path of, int number) {
    return new Segment(of, number, disk.encryption).file();
  }

  /** Returns the position of each frame in a segment's file. */
  private List<Integer> frames(Path file) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
    return IntStream.range(0, bytes.limit() - Frames.OVERHEAD_BYTES)
        .filter(
            at ->
                bytes.getChar(at + 24) == (char) ~bytes.getChar(at + 26)
                    && bytes.getChar(at + 24) > 0
                    && bytes.getChar(at + 16) == 0
                    && bytes.get(at + 20) == 0
                    && bytes.getInt(at) != 0
                    && bytes.getInt(at + 8) != 0)
        .boxed()
        .toList();
  }

  @Test
  void readsBackWhatNoFileShows() throws IOException {
    List<String> lines;
    try (Notebook notebook = open()) {
      notebook.fillUpTo(2, random);
      notebook.journal.checkpointNow(notebook.state());
      for (int i = 0; i < 40; i++) {
        // To read from the open record writes it in parts, and its header last.
        long position = notebook.write(random.nextInt(9_000));
        ByteBuf bytes = notebook.journal.segments().bytes(position);
        assertThat(
                bytes.toString(
                    Position.offset(position) + Integer.BYTES,
                    bytes.getInt(Position.offset(position)),
                    StandardCharsets.UTF_8))
            .isEqualTo(notebook.lines.get(notebook.lines.size() - 1));
      }
      notebook.rest();
      lines = notebook.lines;
    }
    assertThat(showingTheSecret()).isEmpty();
    assertThat(read()).isEqualTo(lines);
    assertThat(new JournalFiles(journal).torn()).isEmpty();
  }

  @Test
  void encryptsWhatWasPlainAndThenRefusesPlainFiles() throws IOException {
    List<String> lines = fill(new Notebook(journal, disk), 3, random);
    fill(new Notebook(data.resolve("cluster.damaged-1/groups/g/journal"), disk), 2, random);
    Files.writeString(journal.resolve("torn-1-2-3"), SECRET);
    Files.writeString(data.resolve("audit.jsonl"), SECRET + "\n");
    byte[] plainCheckpoint = Files.readAllBytes(Checkpoint.file(journal));
    try (Notebook notebook = open()) {
      assertThat(disk.encryption.plainFiles()).isEqualTo(3);
      notebook.journal.encryptAll();
      disk.encryption.checkProgress(disk);
    }
    assertThat(disk.encryption.plainFiles()).isZero();
    assertThat(showingTheSecret()).isEmpty();
    assertThat(read()).isEqualTo(lines);
    assertThat(auditLines()).containsExactly(SECRET);

    Files.write(Checkpoint.file(journal), plainCheckpoint);
    assertThatThrownBy(this::read).isInstanceOf(DamagedJournalException.class);
  }

  @Test
  void aMissingOrWrongKeyChangesNothing() throws IOException {
    fill(open(), 1, random);
    Map<Path, ByteBuffer> before = files();
    MasterKeys wrong = MasterKeys.read(keyFile("wrong"), null);
    assertThatThrownBy(() -> DataDirectory.open(data, MasterKeys.NONE))
        .hasMessageContaining("no key is given");
    assertThatThrownBy(() -> DataDirectory.open(data, wrong)).hasMessageContaining("another key");
    assertThat(files()).isEqualTo(before);

    Files.delete(data.resolve("keyring"));
    assertThat(Encryption.read(data, keys).inspect()).hasSize(1);
    Files.delete(data.resolve("keyring.spare"));
    assertThatThrownBy(() -> DataDirectory.open(data, keys))
        .hasMessageContaining("'keyring' is missing");
  }

  @Test
  void aNewKeyRewritesOnlyTheKeyring() throws IOException {
    List<String> lines = fill(open(), 2, random);
    Map<Path, ByteBuffer> before = new JournalFiles(journal).contents();
    MasterKeys old = keys;
    Encryption.open(data, MasterKeys.read(keyFile("second"), temporary.resolve("first")), disk);
    assertThat(new JournalFiles(journal).contents()).isEqualTo(before);
    assertThatThrownBy(() -> Encryption.read(data, old)).hasMessageContaining("another key");
    keys = MasterKeys.read(temporary.resolve("second"), null);
    assertThat(read()).isEqualTo(lines);
  }

  @Test
  void readsAKeyFileAsEditorsSaveIt() throws IOException {
    Path file = temporary.resolve("first");
    Files.writeString(file, "\uFEFF " + Files.readString(file).strip() + "\r\n\r\n");
    assertThat(MasterKeys.read(file, null)).isEqualTo(keys);
    Files.writeString(file, "c2hvcnQ=");
    assertThatThrownBy(() -> MasterKeys.read(file, null)).hasMessageContaining("32 random bytes");
  }

  @Test
  void noticesAChangeToAnyPartOfAFrame() throws IOException {
    fill(open(), 2, random);
    Path file = segment(journal, 1);
    List<Integer> frames = frames(file);
    for (int frame : List.of(frames.get(0), frames.get(5))) {
      for (int within : new int[] {0, 19, 23, 25, 27, 30, 70}) {
        JournalFiles.flip(file, frame + within);
        assertThatThrownBy(this::read).isInstanceOf(DamagedJournalException.class);
        JournalFiles.flip(file, frame + within);
      }
    }
    assertThat(read()).isNotEmpty();
  }

  @Test
  void noticesSwappedFramesAndFilesWhileServing() throws IOException {
    Path other = data.resolve("shards/1");
    for (Path each : List.of(journal, other)) {
      disk.encryption = Encryption.open(data, keys, disk);
      try (Notebook notebook = new Notebook(each, disk)) {
        for (int i = 0; i < 30; i++) {
          notebook.journal.segments().retain(notebook.write(20_000), 1);
          notebook.journal.endGroup();
        }
        notebook.journal.checkpointNow(notebook.state());
      }
    }
    byte[] first = Files.readAllBytes(segment(journal, 1));
    List<Integer> whole =
        frames(segment(journal, 1)).stream()
            .filter(at -> ByteBuffer.wrap(first).getChar(at + 24) == Frames.PAGE_BYTES)
            .toList();
    int size = Frames.OVERHEAD_BYTES + Frames.PAGE_BYTES;
    JournalFiles.overwrite(
        segment(journal, 1),
        whole.get(0),
        Arrays.copyOfRange(first, whole.get(1), whole.get(1) + size));
    JournalFiles.overwrite(
        segment(journal, 1),
        whole.get(1),
        Arrays.copyOfRange(first, whole.get(0), whole.get(0) + size));
    Files.copy(segment(other, 2), segment(journal, 2), StandardCopyOption.REPLACE_EXISTING);
    Files.copy(segment(journal, 4), segment(journal, 3), StandardCopyOption.REPLACE_EXISTING);
    try (Notebook notebook = open()) {
      for (int number = 1; number <= 3; number++) {
        ByteBuf bytes = notebook.journal.segments().bytes(Position.of(number, 0));
        assertThatThrownBy(() -> bytes.getLong(Frames.PAGE_BYTES))
            .isInstanceOf(DamagedJournalException.class);
      }
      assertThat(notebook.journal.segments().bytes(Position.of(4, 0)).getByte(Frames.PAGE_BYTES))
          .isEqualTo((byte) 'x');
    }
  }

  @Test
  void usesNoNonceTwiceAfterATruncationOrARestore() throws IOException {
    List<String> lines = fill(open(), 1, random);
    Map<Path, ByteBuffer> backup = files();
    List<ByteBuffer> saltsAndNumbers = new ArrayList<>();
    for (int run = 0; run < 4; run++) {
      try (Notebook notebook = open()) {
        assertThat(notebook.lines).isEqualTo(lines);
        // The group never ends, so the next start cuts it and writes the same segment again.
        notebook.journal.segments().bytes(notebook.write(15_000));
      }
      byte[] file = Files.readAllBytes(segment(journal, 2));
      frames(segment(journal, 2)).forEach(at -> saltsAndNumbers.add(ByteBuffer.wrap(file, at, 20)));
      if (run == 1) {
        Directories.deleteTree(data);
        for (var saved : backup.entrySet()) {
          Files.createDirectories(saved.getKey().getParent());
          Files.write(saved.getKey(), saved.getValue().array());
        }
      }
    }
    assertThat(saltsAndNumbers).hasSizeGreaterThan(8).doesNotHaveDuplicates();
    assertThat(new JournalFiles(journal).torn()).isNotEmpty();
    assertThat(showingTheSecret()).isEmpty();
  }

  @Test
  void anErasureFindsItsTagInEncryptedSegments() throws IOException {
    try (Notebook notebook = open()) {
      notebook.fillUpTo(2, random);
      notebook.journal.append(RecordKind.BLOCKS, Long.BYTES).writeLong(0x1234_5678_9abc_def0L);
      int holder = notebook.segment();
      notebook.fillUpTo(holder + 1, random);
      TagSearch search = notebook.journal.search(new long[] {0x1234_5678_9abc_def0L}, null);
      Set<Integer> found = null;
      while (found == null) {
        found = search.poll();
      }
      assertThat(found).containsExactly(holder);
    }
  }

  private List<String> auditLines() throws IOException {
    List<String> lines = new ArrayList<>();
    new LogLines(data.resolve("audit.jsonl"), disk.encryption).read(lines::add);
    return lines;
  }

  @Test
  void noticesAuditEntriesThatAreRemovedOrForged() throws IOException {
    disk.encryption = Encryption.open(data, keys, disk);
    Path file = data.resolve("audit.jsonl");
    List<String> stored =
        new LogLines(file, disk.encryption).encode(List.of("a", "b", "c")).lines().toList();
    Files.write(
        file, List.of(stored.get(0), stored.get(1).substring(0, 20), stored.get(1), stored.get(2)));
    assertThat(disk.encryption.inspect()).isEmpty();
    Files.write(file, List.of(stored.get(0), "{\"forged\":1}", stored.get(2)));
    assertThat(disk.encryption.inspect()).hasSize(1);
    assertThat(auditLines()).containsExactly("a", "c");
  }
}
