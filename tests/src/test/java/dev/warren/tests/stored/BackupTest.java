package dev.warren.tests.stored;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.streams.Streams;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The steps of docs/backup.md, on data that has every kind of stored thing. */
@WarrenOnly
class BackupTest {
  private static final String VICTIM = "acknowledged";

  /** A killed node's directory is what a snapshot of a running one's holds. */
  @Test
  void aBackupIsRestoredAndWhenDamagedIsSalvaged(WarrenProcess node, @TempDir Path directory)
      throws Exception {
    Path data = node.dataDirectory();
    Instant made = Fixture.all("node").get(0).unpack(List.of(data));
    String archive = directory.resolve("warren.tar").toString();
    run("tar", "--sparse", "-cf", archive, "-C", data.toString(), ".");
    node.wipe();
    Files.createDirectory(data);
    run("tar", "-xf", archive, "-C", data.toString());
    assertThat(new Cli().ok("journal", "verify", "--data-dir", data.toString()))
        .contains("No damage");

    Path damaged = flipAConsumedMessage(data.resolve("shards/0"));
    assertThat(Fixture.configure(node).launch().awaitExit()).isNotZero();
    assertThat(node.output()).contains("warren journal verify", "warren journal salvage");
    assertThat(new Cli().run("journal", "verify", "--data-dir", data.toString()).expect(6).out())
        .contains(damaged + " at position ", "Lost messages: 0.");

    Path salvaged = data.resolveSibling("salvaged");
    new Cli().ok("journal", "salvage", "--data-dir", data.toString(), "--to", salvaged.toString());
    FixtureTest.checkSingle(node.withDataDirectory(salvaged).start(), made);
  }

  private static void run(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<String> output = process.inputReader().lines().toList();
    assertThat(process.waitFor()).as("%s", output).isZero();
  }

  private static Path flipAConsumedMessage(Path shard) throws IOException {
    Path file = Streams.filesWith(shard, VICTIM).get(0);
    try (var bytes = new RandomAccessFile(file.toFile(), "rw")) {
      byte[] start = new byte[1 << 20];
      bytes.readFully(start);
      bytes.seek(new String(start, ISO_8859_1).indexOf(VICTIM));
      bytes.write('?');
    }
    return file;
  }
}
