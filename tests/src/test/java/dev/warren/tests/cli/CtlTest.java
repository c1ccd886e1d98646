package dev.warren.tests.cli;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The expected output and exit codes are those of rabbitmqctl 4.2.5. */
@WarrenOnly
class CtlTest extends BrokerTest {
  private Cli cli;

  @BeforeEach
  void aim(Api api) {
    cli = Cli.of(api);
  }

  @Test
  void runsAProvisioningScript(Api api) throws Exception {
    String name = uniqueName();
    assertThat(cli.ok("ctl", "-n", "rabbit@localhost", "await_startup")).isEmpty();
    assertThat(cli.ok("ctl", "add_vhost", name)).isEqualTo("Adding vhost \"" + name + "\" ...\n");
    cli.piping("first\n").ok("ctl", "add_user", name);
    assertThat(cli.run("ctl", "add_user", name, "second").expect(70).err())
        .contains("already exists");
    cli.ok("ctl", "set_user_tags", name, "monitoring", "management");
    cli.ok("ctl", "set_permissions", "-p", name, name, ".*", "^a", "");
    cli.ok("ctl", "set_policy", "cap", "^a", "{\"max-length\":5}", "--priority", "2", "-p", name);

    ConnectionFactory factory = broker.factory();
    factory.setUsername(name);
    factory.setPassword("first");
    factory.setVirtualHost(name);
    Connection client = connect(factory);
    client.createChannel().queueDeclare("a1", true, false, false, Map.of("x-max-priority", 4));

    assertThat(cli.ok("ctl", "list_users"))
        .startsWith("Listing users ...\nuser\ttags\n")
        .contains(name + "\t[monitoring, management]\n");
    assertThat(
            cli.ok(
                "ctl", "-s", "list_queues", "-p", name, "name", "policy", "messages", "arguments"))
        .startsWith("a1\tcap\t0\t[")
        .contains("{\"x-max-priority\",4}");
    assertThat(cli.ok("ctl", "list_policies", "-p", name, "--formatter", "json"))
        .isEqualTo(
            """
            [
            {"vhost":"%s","name":"cap","pattern":"^a","apply-to":"all",\
            "definition":"{\\"max-length\\":5}","priority":2}
            ]
            """
                .formatted(name));

    String row =
        cli.ok("ctl", "-s", "list_connections", "pid", "user")
            .lines()
            .filter(line -> line.endsWith(name))
            .findFirst()
            .orElseThrow();
    cli.ok("ctl", "close_connection", row.substring(0, row.indexOf('\t')), "maintenance");
    eventually().until(() -> !client.isOpen());
    assertThat(client.getCloseReason()).hasMessageContaining("CONNECTION_FORCED - maintenance");

    api.delete("/api/users/" + name).expect(204);
    api.delete("/api/vhosts/" + name).expect(204);
  }

  @Test
  void failsWithTheCodesOfRabbitmqctl() throws Exception {
    cli.run("ctl", "set_permissions", "guest", ".*").expect(64);
    cli.run("ctl", "purge_queue", uniqueName()).expect(65);
    cli.run("ctl", "set_user_tags", uniqueName(), "management").expect(67);
    String nobody = "http://127.0.0.1:" + WarrenProcess.freePort();
    cli.run("ctl", "await_startup", "--url", nobody, "-t", "1").expect(75);
  }

  @Test
  void reportsWhatAnsibleAndProbesRead(Api api) throws Exception {
    String node = api.read("/api/overview").path("node").asText();

    JsonNode status = cli.run("ctl", "--formatter", "json", "status", "-n", "rabbit").json();
    assertThat(status.path("rabbitmq_version").asText()).matches("\\d+\\.\\d+\\.\\d+");
    assertThat(status.path("is_under_maintenance")).hasToString("false");
    assertThat(cli.ok("ctl", "-q", "status"))
        .startsWith("Runtime\n\nOS PID: ")
        .contains("\nRabbitMQ version: " + status.path("rabbitmq_version").asText() + "\n");
    assertThat(cli.run("ctl", "cluster_status", "--formatter=json").json().path("running_nodes"))
        .extracting(JsonNode::asText)
        .contains(node);
    assertThat(cli.ok("ctl", "list_feature_flags", "-q"))
        .startsWith("name\tstate\n")
        .contains("maintenance_mode_status\tenabled\n");
    assertThat(cli.run("ctl", "-q", "check_port_listener", "1").expect(69).err())
        .startsWith("No listener for port 1 is active on node " + node + ". Found");
  }

  @Test
  void remembersWhichPluginsWereEnabled(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(folder.resolve("plugins"), "% ours\r\n[rabbitmq_management].\r\n");
    Cli plugins = cli.with("RABBITMQ_ENABLED_PLUGINS_FILE", file.toString());

    plugins.ok("ctl", "plugins", "enable", "--offline", "rabbitmq_shovel");
    plugins.run("ctl", "plugins", "enable", "rabbitmq_mqtt").expect(70);

    assertThat(plugins.ok("ctl", "plugins", "list", "-E", "-m"))
        .isEqualTo(
            "Listing plugins with pattern \".*\" ...\nrabbitmq_management\nrabbitmq_shovel\n");
  }

  @Test
  void aCommandForAnotherClustersNodeChangesNothing() throws Exception {
    assertThat(
            cli.run("ctl", "-n", "rabbit@staging.invalid", "add_vhost", "astray").expect(69).err())
        .contains("There is no node rabbit@staging.invalid");
    assertThat(cli.ok("ctl", "list_vhosts")).doesNotContain("astray");
  }
}
