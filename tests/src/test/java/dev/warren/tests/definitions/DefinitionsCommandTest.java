package dev.warren.tests.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class DefinitionsCommandTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Path SAMPLE = Samples.file("definitions-4.2.json");

  @TempDir Path directory;

  @Test
  void anExportHoldsWhatRabbitMqsDidAndOnlyItsOwnerCanReadIt() throws Exception {
    Path file = Files.writeString(directory.resolve("export.json"), "an older export");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));

    run("import", SAMPLE.toString()).expect(0);
    run("export", file.toString()).expect(0);

    JsonNode theirs = JSON.readTree(SAMPLE.toFile());
    JsonNode ours = JSON.readTree(file.toFile());
    ours.get("vhosts").forEach(vhost -> ((ObjectNode) vhost).remove("default_queue_type"));
    for (String list :
        List.of(
            "users",
            "vhosts",
            "permissions",
            "topic_permissions",
            "parameters",
            "policies",
            "queues",
            "exchanges",
            "bindings")) {
      assertThat(entries(ours, list)).as(list).isNotEmpty().isEqualTo(entries(theirs, list));
    }
    assertThat(ours.get("global_parameters").findValuesAsText("name"))
        .containsExactly("cluster_name", "cluster_tags");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aDryRunChecksAndChangesNothing() throws Exception {
    Path transientQueue =
        Files.writeString(
            directory.resolve("other.json"),
            """
            {"queues": [{"name": "hr.dead", "vhost": "mdm", "durable": false}]}
            """);

    assertThat(run("import", "--dry-run", SAMPLE.toString()).expect(0).out())
        .contains("can be imported");
    assertThat(
            run("import", "--dry-run", SAMPLE.toString(), transientQueue.toString())
                .expect(0)
                .err())
        .contains(
            "other.json: queues[0] (name 'hr.dead', vhost 'mdm'): inequivalent arg 'durable'");

    assertThat(directory.resolve("data")).doesNotExist();
  }

  private static Set<JsonNode> entries(JsonNode definitions, String list) {
    return definitions.get(list).valueStream().collect(Collectors.toSet());
  }

  private Cli.Result run(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of("definitions"));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--data-dir", directory.resolve("data").toString()));
    return new Cli().run(command.toArray(String[]::new));
  }
}
