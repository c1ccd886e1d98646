package dev.warren.tests.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;

/** Runs Prometheus's {@code promtool}, which must be on the path. */
final class Promtool {
  private Promtool() {}

  /** Fails with its output unless it succeeds. */
  static void run(String... arguments) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder("promtool").redirectErrorStream(true);
    builder.command().addAll(List.of(arguments));
    Process promtool = builder.start();
    String output = new String(promtool.getInputStream().readAllBytes(), UTF_8);
    assertThat(promtool.waitFor()).as(output).isZero();
  }
}
