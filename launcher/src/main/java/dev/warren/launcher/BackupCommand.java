package dev.warren.launcher;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.backup.Restore;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.command.ApiCommand;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.ProgressBar;
import dev.warren.cli.terminal.Terminal;
import dev.warren.launcher.settings.KeyFiles;
import dev.warren.launcher.settings.Settings;
import dev.warren.storage.BackupReader;
import dev.warren.storage.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Back up a running node or cluster, or restore a backup.")
final class BackupCommand extends ApiCommand {
  private static final int ATTEMPTS_PER_PART = 3;

  @Command(
      name = "create",
      description = "Write all definitions and durable messages, as of one moment.")
  void create(
      @Parameters(paramLabel = "FILE", description = "It is replaced once the new one is whole.")
          Path file)
      throws IOException {
    Path directory = Objects.requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(directory) || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw new CommandFailure(
          CommandFailure.Kind.USAGE, file + " must be a file in a directory that exists");
    }
    Path draft = Files.createTempFile(directory, file.getFileName() + ".", ".partial");
    // This also holds for Ctrl-C.
    draft.toFile().deleteOnExit();
    Api api = api();
    JsonNode backup = api.post(ApiPath.of("backups"), Json.object());
    try {
      fetch(api, backup, draft);
    } finally {
      end(api, backup);
    }
    BackupReader.verify(draft, null, read -> {});
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    Disk.UNWATCHED.forceDirectory(directory);
    print(
        ((ObjectNode) backup).without(List.of("id", "parts")),
        () ->
            Terminal.say(
                "Wrote %s, %s%s, as of %s"
                    .formatted(
                        file,
                        Column.binaryUnits(backup.path("bytes").asLong()),
                        backup.path("encrypted").asBoolean() ? " encrypted" : "",
                        Instant.ofEpochMilli(backup.path("timestamp").asLong()))));
  }

  private static void fetch(Api api, JsonNode backup, Path to) throws IOException {
    try (FileChannel out = FileChannel.open(to, StandardOpenOption.WRITE);
        ProgressBar bar = new ProgressBar("Saving", backup.path("bytes").asLong())) {
      for (int number = 0; number < backup.path("parts").asInt(); number++) {
        ByteBuffer part =
            ByteBuffer.wrap(
                part(
                    api,
                    ApiPath.of(
                        "backups", backup.path("id").asText(), "parts", Integer.toString(number))));
        while (part.hasRemaining()) {
          out.write(part);
        }
        bar.accept(out.position());
      }
      out.force(true);
    }
  }

  private static byte[] part(Api api, ApiPath path) {
    for (int attempt = 1; ; attempt++) {
      try {
        return api.download(path);
      } catch (CommandFailure failure) {
        if (failure.kind() != CommandFailure.Kind.UNREACHABLE || attempt == ATTEMPTS_PER_PART) {
          throw failure;
        }
      }
    }
  }

  private static void end(Api api, JsonNode backup) {
    try {
      api.deleteIfPresent(ApiPath.of("backups", backup.path("id").asText()));
    } catch (CommandFailure failure) {
      Terminal.note(
          "The broker frees what it holds for this backup in 2 minutes: " + failure.getMessage());
    }
  }

  @Command(name = "verify", description = "Check that a backup is whole. It needs no key.")
  void verify(@Parameters(paramLabel = "FILE") Path file) throws IOException {
    try (ProgressBar bar = new ProgressBar("Checking", file.toFile().length())) {
      BackupReader.verify(file, null, bar);
    }
    done(file + " is whole.");
  }

  @Command(name = "restore", description = "Check a backup, and make a data directory of it.")
  void restore(
      @Parameters(paramLabel = "FILE") Path file,
      @Option(
              names = "--data-dir",
              paramLabel = "DIR",
              required = true,
              description = "A directory that is empty or does not exist.")
          Path dataDir,
      @Option(
              names = "--key-file",
              paramLabel = "FILE",
              description = "The key of an encrypted backup (default: that of the settings).")
          @Nullable Path keyFile,
      @Option(
              names = "--erasures",
              paramLabel = "FILE",
              description = "Apply again the erasures in this file, as /api/erasures lists them.")
          @Nullable Path erasuresFile,
      @Option(
              names = "--live-erasures",
              description = "Apply again those of the running broker at --url.")
          boolean liveErasures)
      throws IOException, InterruptedException {
    ConsoleLog.setLevel(Level.WARNING);
    Settings settings = SettingsForCommands.settings(apiOptions.configFile());
    KeyFiles keys = keyFile == null ? settings.keyFiles() : new KeyFiles(keyFile, null);
    List<ErasureRecord> erasures = new ArrayList<>();
    if (erasuresFile != null) {
      erasures.addAll(LaterErasures.read(erasuresFile).records());
    }
    if (liveErasures) {
      erasures.addAll(
          LaterErasures.of(api().get(ApiPath.of("erasures")), "the broker's answer").records());
    }
    Instant moment;
    try (ProgressBar checking = new ProgressBar("Checking", file.toFile().length());
        ProgressBar writing = new ProgressBar("Restoring", file.toFile().length())) {
      moment = Restore.run(file, dataDir, keys.read(), checking, writing);
    }
    String erased =
        erasuresFile == null && !liveErasures
            ? "What was erased since is back; --erasures would apply that again"
            : "Erasures applied again: "
                + (erasures.isEmpty() ? 0 : eraseAgain(new LaterErasures(erasures), dataDir, keys));
    Restore.finish(dataDir);
    done(
        "Restored the broker as of %s. %s. Start a node with --data-dir %s"
            .formatted(moment, erased, dataDir));
  }

  /** Leaves no erased messages behind if it fails. */
  private static int eraseAgain(LaterErasures erasures, Path data, KeyFiles keys)
      throws IOException, InterruptedException {
    try {
      return erasures.applyTo(data, keys);
    } catch (IOException | RuntimeException e) {
      Restore.discard(data);
      throw e;
    }
  }
}
