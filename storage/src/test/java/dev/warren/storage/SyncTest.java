package dev.warren.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SyncTest {
  @TempDir Path directory;
  private final FailingDisk disk = new FailingDisk();

  @Test
  void aSyncCoversEndedGroupsOnly() throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      notebook.write(10);
      long ticket = notebook.journal.appendSequence();
      notebook.journal.syncNow();
      assertThat(notebook.journal.synced()).isLessThan(ticket);

      notebook.journal.endGroup();
      assertThat(notebook.journal.synced()).isLessThan(ticket);

      notebook.journal.syncSoon();
      assertThat(notebook.journal.synced()).isEqualTo(ticket);
      assertThat(notebook.syncsAnnounced).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void afterAFailedSyncNothingIsReportedSynced(boolean ofDirectory) throws IOException {
    try (Notebook notebook = new Notebook(directory, disk)) {
      disk.fails = path -> Files.isDirectory(path) == ofDirectory;
      notebook.writeGroup(new Random(1));
      notebook.journal.syncSoon();
      assertThat(notebook.failures).singleElement().isInstanceOf(IOException.class);

      disk.fails = path -> false;
      notebook.writeGroup(new Random(2));
      notebook.journal.syncSoon();
      assertThatThrownBy(notebook.journal::syncNow).hasMessageContaining("an earlier sync");
      assertThatThrownBy(() -> notebook.journal.checkpointNow(notebook.state()))
          .hasMessageContaining("an earlier sync");
      assertThat(notebook.journal.synced()).isZero();
      assertThat(notebook.syncsAnnounced).isZero();
    }
  }

  @Test
  void segmentsStayUntilTheCheckpointThatFreesThemIsDurable() throws IOException {
    JournalFiles files = new JournalFiles(directory);
    List<String> written;
    try (Notebook notebook = new Notebook(directory, disk)) {
      notebook.fillUpTo(3, new Random(1));
      written = notebook.lines;
      disk.fails = directory::equals;
      notebook.journal.checkpointSoon(notebook.state());
      assertThat(notebook.failures).hasSize(1);
    }
    assertThat(files.segmentNumbers()).containsExactly(1, 2, 3);

    // The new checkpoint is in place, but a power cut could still bring back the old one.
    assertThatThrownBy(() -> new Notebook(directory, disk)).isInstanceOf(IOException.class);
    assertThat(files.segmentNumbers()).containsExactly(1, 2, 3);

    assertThat(Notebook.read(directory)).isEqualTo(written);
    assertThat(files.segmentNumbers()).containsExactly(3);
  }

  @Test
  void aJournalDoesNotOpenUntilItsOwnDirectoryEntryIsDurable() {
    disk.fails = directory::equals;
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> new Notebook(directory.resolve("journal"), disk))
          .isInstanceOf(IOException.class);
    }
  }
}
