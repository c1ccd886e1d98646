package dev.warren.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatVersionTest {
  private static final int VERSION_OFFSET = 4;

  @TempDir Path directory;
  private List<String> written;

  @BeforeEach
  void writeAJournalOfVersionOne() throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      notebook.fillUpTo(2, new Random(1));
      notebook.journal.checkpointNow(notebook.state());
      notebook.fillUpTo(3, new Random(2));
      written = notebook.lines;
    }
    for (Path file : List.of(Checkpoint.file(directory), Checkpoint.spareFile(directory))) {
      JournalFiles.overwrite(file, VERSION_OFFSET, ByteBuffer.allocate(4).putInt(1).array());
    }
  }

  @Test
  void openingRaisesBothCopiesOfTheCheckpointAndKeepsEverything() throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      assertThat(notebook.lines).isEqualTo(written);
      assertThat(versionOf(Checkpoint.file(directory))).isEqualTo(2);
      assertThat(versionOf(Checkpoint.spareFile(directory))).isEqualTo(2);
    }
    assertThat(Notebook.read(directory)).isEqualTo(written);
  }

  @Test
  void aDamagedJournalKeepsItsVersion() throws IOException {
    new Segment(directory, 2, Encryption.OFF).delete();
    assertThatThrownBy(() -> new Notebook(directory)).isInstanceOf(DamagedJournalException.class);
    assertThat(versionOf(Checkpoint.file(directory))).isEqualTo(1);
  }

  private static int versionOf(Path checkpoint) throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(checkpoint)).getInt(VERSION_OFFSET);
  }
}
