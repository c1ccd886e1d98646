package dev.warren.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.LogManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

@Tag("slow")
class CommandLineTest {
  @TempDir Path directory;

  @Test
  void stopsCleanlyOnSigterm() throws Exception {
    try (Run warren = serve("net_ticktime = 60")) {
      warren.awaitOutput(" started");
      warren.process().destroy();
      assertThat(warren.exitCode()).isZero();
      assertThat(warren.out()).containsOnlyOnce("net_ticktime").endsWith("[info] Stopped\n");
      assertThat(warren.err()).isEmpty();
      assertThat(directory.resolve("data")).isDirectory();
    }
  }

  @Test
  void reportsBadSettingsInOneLine() throws Exception {
    try (Run warren = serve("heartbeat = 'a\nb'")) {
      assertThat(warren.exitCode()).isOne();
      assertThat(warren.err())
          .isEqualTo(
              "warren: w.conf:2: heartbeat must be a whole number from 0 to 65535, not 'a\\nb'\n");
    }
  }

  @Test
  void reportsAnUnusableDataDirectoryInOneLine() throws Exception {
    Files.createFile(directory.resolve("data"));
    try (Run warren = serve("")) {
      assertThat(warren.exitCode()).isOne();
      assertThat(warren.err()).hasLineCount(1).startsWith("warren: ").contains("data");
    }
  }

  @Test
  void aCommandRefusesAMistypedPortInsteadOfCallingTheDefaultOne() throws Exception {
    Files.writeString(directory.resolve("w.conf"), "management.tcp.prot = 1\n");
    try (Run warren = java(Warren.class, "status", "--config", "w.conf")) {
      assertThat(warren.exitCode()).isOne();
      assertThat(warren.err()).contains("w.conf:1", "management.tcp.port");
    }
  }

  @Test
  void showsUsageWithoutACommand() throws Exception {
    try (Run warren = java(Warren.class)) {
      assertThat(warren.exitCode()).isEqualTo(2);
      assertThat(warren.err()).contains("Usage: warren", "serve");
    }
  }

  @Test
  void logsWhileTheJvmExits() throws Exception {
    try (Run run = java(LogsAfterReset.class)) {
      assertThat(run.exitCode()).isZero();
      assertThat(run.out()).endsWith("[info] last words\n");
    }
  }

  static final class LogsAfterReset {
    public static void main(String[] args) {
      ConsoleLog.install();
      Runnable hook =
          () -> {
            // The JDK's own hook does this, at a moment of its choosing.
            LogManager.getLogManager().reset();
            LoggerFactory.getLogger(LogsAfterReset.class).info("last words");
          };
      Runtime.getRuntime().addShutdownHook(new Thread(hook));
    }
  }

  private Run serve(String settings) throws IOException {
    Files.writeString(
        directory.resolve("w.conf"),
        "listeners.tcp.1 = 127.0.0.1:0\n"
            + settings
            + "\nmanagement.tcp.listener = none\nprometheus.tcp.listener = none\n");
    return java(Warren.class, "serve", "--config", "w.conf");
  }

  private Run java(Class<?> main, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-Dsun.misc.unsafe.memory.access=allow");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return Run.start(new ProcessBuilder(command), directory);
  }
}
