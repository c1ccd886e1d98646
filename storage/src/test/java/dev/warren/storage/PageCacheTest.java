package dev.warren.storage;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageCacheTest {
  /** As on Linux, what a failed sync has lost still reads back, and no later sync writes it. */
  private static final class LosingDisk implements Disk {
    private final Map<Path, byte[]> synced = new HashMap<>();
    private final Map<Path, BitSet> lost = new HashMap<>();
    boolean evictsBeforeRewrite;
    long rewrittenBytes;

    @Override
    public void makeRoom(long bytes) {}

    @Override
    public boolean hasRoomFor(long bytes) {
      return true;
    }

    @Override
    public void force(Path file, FileChannel channel) throws IOException {
      synced.put(file, Files.readAllBytes(file));
    }

    @Override
    public void forceDirectory(Path directory) {}

    @Override
    public void rewrite(Path file, FileChannel channel, long from, long to) throws IOException {
      if (evictsBeforeRewrite) {
        evict();
      }
      lost.getOrDefault(file, new BitSet()).clear((int) from, (int) to);
      rewrittenBytes += to - from;
    }

    void loseWhatIsUnsynced(Path journal) throws IOException {
      for (Segment segment : Segment.list(journal, Encryption.OFF)) {
        byte[] now = Files.readAllBytes(segment.file());
        byte[] before = Arrays.copyOf(synced.getOrDefault(segment.file(), new byte[0]), now.length);
        BitSet changed = lost.computeIfAbsent(segment.file(), file -> new BitSet());
        for (int at = 0; at < now.length; at++) {
          changed.set(at, now[at] != before[at]);
        }
      }
    }

    void evict() throws IOException {
      for (Map.Entry<Path, BitSet> file : lost.entrySet()) {
        byte[] bytes = Files.readAllBytes(file.getKey());
        file.getValue().stream().filter(at -> at < bytes.length).forEach(at -> bytes[at] = 0);
        JournalFiles.overwrite(file.getKey(), 0, bytes);
      }
      lost.clear();
    }
  }

  @TempDir Path directory;
  private final LosingDisk disk = new LosingDisk();
  private final Random random = new Random(1);

  /** Returns the lines that were synced. */
  private List<String> failASyncOf(int groups) throws IOException {
    List<String> safe;
    try (Notebook notebook = new Notebook(directory, disk)) {
      notebook.fillUpTo(2, random);
      safe = List.copyOf(notebook.lines);
      for (int i = 0; i < groups; i++) {
        notebook.writeGroup(random);
      }
    }
    disk.loseWhatIsUnsynced(directory);
    return safe;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30})
  void whatARestartKeepsAfterAFailedSyncSurvivesAPowerCut(int lostGroups) throws IOException {
    List<String> safe = failASyncOf(lostGroups);
    List<String> confirmed;
    try (Notebook notebook = new Notebook(directory, disk)) {
      assertThat(notebook.lines).hasSizeGreaterThan(safe.size());
      notebook.writeGroup(random);
      notebook.rest();
      confirmed = notebook.lines;
    }
    disk.evict();
    assertThat(Notebook.read(directory)).isEqualTo(confirmed);
  }

  @Test
  void pagesThatVanishDuringTheRecoveryAreNotReplayed() throws IOException {
    List<String> safe = failASyncOf(1);
    disk.evictsBeforeRewrite = true;
    assertThatThrownBy(() -> new Notebook(directory, disk)).hasMessageContaining("start again");
    assertThat(Notebook.read(directory)).isEqualTo(safe);
  }

  @Test
  void whatIsKnownToBeSyncedIsLeftAlone() throws IOException {
    try (Notebook notebook = new Notebook(directory, disk)) {
      notebook.fillUpTo(3, random);
      notebook.rest();
    }
    new Notebook(directory, disk).close();
    assertThat(disk.rewrittenBytes).as("only the last mark").isBetween(1L, 64L);
  }

  @Test
  void aRewriteWritesAndChangesNothing() throws IOException {
    byte[] content = new byte[700_001];
    random.nextBytes(content);
    Path file = Files.write(directory.resolve("file"), content);
    Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      Disk.UNWATCHED.rewrite(file, channel, 3, content.length);
    }
    assertThat(file).hasBinaryContent(content);
    assertThat(Files.getLastModifiedTime(file).toMillis()).isPositive();
  }
}
