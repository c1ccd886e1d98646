package dev.warren.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TornTailTest {
  @TempDir Path directory;
  private JournalFiles files;

  @BeforeEach
  void findFiles() {
    files = new JournalFiles(directory);
  }

  @RepeatedTest(10)
  void anUnsyncedTailIsCutAtTheDamagedGroupAndItsBytesAreKept(RepetitionInfo seed)
      throws IOException {
    Random random = new Random(seed.getCurrentRepetition());
    List<String> written;
    int sound;
    long victim;
    try (Notebook notebook = new Notebook(directory)) {
      notebook.fillUpTo(2, random);
      notebook.writeGroup(random);
      sound = notebook.lines.size();
      for (int left = random.nextInt(30); left > 0; left--) {
        notebook.write(9_000);
      }
      victim = notebook.write(100) + 50;
      for (int left = 1 + random.nextInt(10); left > 0; left--) {
        notebook.writeGroup(random);
      }
      written = notebook.lines;
    }
    files.flip(victim);

    List<String> afterwards;
    try (Notebook notebook = new Notebook(directory)) {
      assertThat(notebook.lines).isEqualTo(written.subList(0, sound));
      notebook.writeGroup(random);
      afterwards = notebook.lines;
    }
    String kept = keptBytes();
    assertThat(written.subList(sound, written.size()))
        .filteredOn(line -> !kept.contains(line))
        .as("only the damaged line is not among the kept bytes")
        .hasSize(1);

    assertThat(Notebook.read(directory)).isEqualTo(afterwards);
    assertThat(keptBytes()).isEqualTo(kept);
  }

  @Test
  void aSecondTearAtTheSamePlaceKeepsTheBytesOfTheFirst() throws IOException {
    List<String> cut = new ArrayList<>();
    for (String marker : List.of("first tear", "second tear")) {
      try (Notebook notebook = new Notebook(directory)) {
        JournalTest.writeBlock(notebook.journal, marker);
        notebook.write(10);
        cut.add(marker);
      }
    }
    assertThat(Notebook.read(directory)).isEmpty();
    assertThat(keptBytes()).contains(cut);
  }

  @Test
  void aCrashBetweenGroupsLeavesNothingTorn(@TempDir Path copies) throws IOException {
    Random random = new Random(1);
    try (Notebook notebook = new Notebook(directory)) {
      for (int crash = 0; crash < 20; crash++) {
        notebook.writeGroup(random);
        // A copy of the open files is what a killed process leaves: Chronicle has closed nothing.
        Path copy = copies.resolve("crash-" + crash);
        for (var file : files.contents().entrySet()) {
          Path target = copy.resolve(directory.relativize(file.getKey()));
          Files.createDirectories(target.getParent());
          Files.write(target, file.getValue().array());
        }
        assertThat(Notebook.read(copy)).isEqualTo(notebook.lines);
        assertThat(new JournalFiles(copy).torn()).isEmpty();
      }
    }
  }

  private String keptBytes() throws IOException {
    StringBuilder kept = new StringBuilder();
    for (Path file : files.torn().stream().sorted().toList()) {
      kept.append(Files.readString(file, ISO_8859_1));
    }
    return kept.toString();
  }
}
