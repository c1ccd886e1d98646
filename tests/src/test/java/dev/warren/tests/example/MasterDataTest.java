package dev.warren.tests.example;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class MasterDataTest {
  private static final Path EXAMPLE =
      Path.of(WarrenProcess.SCRIPT).resolveSibling("../examples/master-data");
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private static final String ADA = employee(1, "Ada", "Research");
  private static final String BEN = employee(2, "Ben", "Sales");
  private static final String CHO = employee(3, "Cho", "Finance");
  private static final String DEV = employee(4, "Dev", "Sales");
  private static final String BEN_MOVED = employee(2, "Ben", "Finance");
  private static final String BEN_DELETED = "the deletion of 2";

  @TempDir private Path logs;
  @TempDir private Path temporaryFiles;
  private final Map<String, String> ports = new HashMap<>();
  private Process run;

  @AfterEach
  void stop() {
    run.destroy();
    run.onExit().join();
  }

  @Test
  void eachSubscriberGetsItsRecordsAndNoOthers() throws Exception {
    start("--keep");
    eventually().atMost(LIMIT).until(() -> !run.isAlive() || output().contains("Ctrl-C"));

    assertThat(output()).contains("Everything happened as told.");
    assertThat(receivedBy("payroll")).containsExactly(ADA, BEN, CHO, DEV, BEN_MOVED, BEN_DELETED);
    assertThat(receivedBy("badges"))
        .containsExactly(ADA, BEN, ADA, CHO, DEV, BEN_MOVED, BEN_DELETED);
    assertThat(receivedBy("crm"))
        .containsExactly(ADA, BEN, CHO, DEV, BEN_MOVED, ADA, CHO, DEV, BEN_MOVED, BEN_DELETED);
    assertThat(receivedBy("directory")).containsExactly(ADA, CHO, DEV, BEN_MOVED, BEN_DELETED);
    assertThat(receivedBy("auditor")).containsExactly(ADA, CHO, DEV);
    assertThat(receivedBy("inspector")).containsExactly(ADA, CHO, DEV);
    eventually(
        () ->
            assertThat(api("DC1_HTTP_PORT").read("/api/queues/%2F/amq.parked").path("messages"))
                .hasToString("1"));
    api("BADGES_PORT").post("/employees", ADA).expect(401);

    List<ProcessHandle> processes = run.children().toList();
    stop();
    assertThat(processes).hasSize(4).noneMatch(ProcessHandle::isAlive);
    assertThat(temporaryFiles).isEmptyDirectory();
  }

  @Test
  void aSiteThatCannotStartFailsTheRunWithTheCause() throws Exception {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = String.valueOf(taken.getLocalPort());
      ports.put("DC1_AMQP_PORT", port);
      start();
      eventually().atMost(LIMIT).until(() -> !run.isAlive());

      assertThat(run.exitValue()).isEqualTo(1);
      assertThat(output()).contains("THE EXAMPLE FAILED", port);
      assertThat(temporaryFiles).isEmptyDirectory();
    }
  }

  private void start(String... arguments) throws IOException {
    Pattern.compile("export (\\w+)")
        .matcher(Files.readString(EXAMPLE.resolve("ports.env")))
        .results()
        .forEach(name -> ports.putIfAbsent(name.group(1), "" + WarrenProcess.freePort()));
    var builder = new ProcessBuilder(EXAMPLE.resolve("run").toString());
    builder.command().addAll(List.of(arguments));
    builder.environment().putAll(ports);
    builder.environment().put("TMPDIR", temporaryFiles.toString());
    run = builder.redirectErrorStream(true).redirectOutput(logs.resolve("run").toFile()).start();
  }

  private String output() throws IOException {
    return Files.readString(logs.resolve("run"));
  }

  /** A subscriber prints each record as it arrives, whatever the story expects. */
  private List<String> receivedBy(String subscriber) throws IOException {
    return Pattern.compile("(?m)^ +" + subscriber + " got (.*)$")
        .matcher(output())
        .results()
        .map(line -> line.group(1))
        .toList();
  }

  private Api api(String port) {
    return new Api(URI.create("http://127.0.0.1:" + ports.get(port)));
  }

  private static String employee(int id, String name, String department) {
    return "{\"id\": %d, \"name\": \"%s\", \"department\": \"%s\"}".formatted(id, name, department);
  }
}
