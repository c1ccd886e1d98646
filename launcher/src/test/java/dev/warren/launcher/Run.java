package dev.warren.launcher;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A child process whose output goes to files. */
record Run(Process process, Path outFile, Path errFile) implements AutoCloseable {
  static Run start(ProcessBuilder command, Path directory) throws IOException {
    Path out = Files.createTempFile(directory, "out", ".txt");
    Path err = Files.createTempFile(directory, "err", ".txt");
    // The JVM announces these on standard error.
    command.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPT(ION)?S"));
    command.directory(directory.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
    return new Run(command.start(), out, err);
  }

  String out() throws IOException {
    return Files.readString(outFile);
  }

  String err() throws IOException {
    return Files.readString(errFile);
  }

  void awaitOutput(String text) {
    await().atMost(1, MINUTES).untilAsserted(() -> assertThat(out()).as(err()).contains(text));
  }

  int exitCode() throws InterruptedException {
    assertThat(process.waitFor(1, MINUTES)).as("the process ended").isTrue();
    return process.exitValue();
  }

  /** Kills the process and all its descendants. */
  @Override
  public void close() {
    var descendants = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }
}
