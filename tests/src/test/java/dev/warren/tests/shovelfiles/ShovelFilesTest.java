package dev.warren.tests.shovelfiles;

import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ShovelFilesTest {
  private static final String ALL = "{\"configure\":\".*\",\"write\":\".*\",\"read\":\".*\"}";

  private static Path write(WarrenProcess warren, String name, String text) throws IOException {
    Path file = warren.settingsFile().resolveSibling(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private static String sample(String name) throws IOException {
    return Files.readString(Path.of("src/test/resources/samples", name));
  }

  private static String lines(String name, String destination) {
    return """
        shovel.NAME.src-uri = amqp://
        shovel.NAME.src-queue = NAME.out
        shovel.NAME.dest-uri = DESTINATION
        shovel.NAME.dest-queue = NAME.in
        """
        .replace("NAME", name)
        .replace("DESTINATION", destination);
  }

  private static JsonNode link(Api api, String name) {
    return api.read("/api/links")
        .valueStream()
        .filter(link -> link.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no link " + name));
  }

  private static void awaitState(Api api, String name, String state) {
    eventually(
        () -> {
          JsonNode link = link(api, name);
          assertThat(link.path("state").asText()).as("%s", link).isEqualTo(state);
        });
  }

  private static GetResponse take(Channel channel, String queue) {
    return eventually().until(() -> channel.basicGet(queue, true), Objects::nonNull);
  }

  /** One broker is both data centres, with a virtual host for each. */
  @Test
  void theSamplesMoveMessages(WarrenProcess warren) throws Exception {
    String here = "127.0.0.1:" + warren.port();
    write(
        warren,
        "advanced.config",
        sample("advanced.config")
            .replace("127.0.0.1:25500/mdm", here + "/dc2")
            .replaceAll("127.0.0.1:250[01]0", here));
    write(
        warren,
        "rabbitmq.config",
        sample("rabbitmq.config")
            .replace("127.0.0.1:25100/mdm", here + "/dc2")
            .replace("127.0.0.1:25501", here)
            .replace("25100", "" + warren.port())
            .replace("25101", "" + warren.api().base().getPort())
            .replace("25102", "" + warren.metrics().base().getPort()));
    Api api = warren.start().api();
    assertThat(warren.output()).containsOnlyOnce("kernel.inet_dist_use_interface");
    assertThat(api.read("/api/cluster-name").path("name").asText()).isEqualTo("dc2");
    api.put("/api/users/shovel", "{\"password\":\"shovel-pw\",\"tags\":\"\"}").expect(201);
    for (String vhost : List.of("mdm", "dc2")) {
      api.put("/api/vhosts/" + vhost, "{}").expect(201);
      api.put("/api/permissions/" + vhost + "/shovel", ALL);
      api.put("/api/permissions/" + vhost + "/guest", ALL);
    }
    for (String name : List.of("hr_to_dc2", "audit-to-dc2", "receipts_to_dc1")) {
      String vhost = Api.encode(link(api, name).path("vhost").asText());
      api.delete("/api/shovels/vhost/" + vhost + "/" + name + "/restart").expect(204);
      awaitState(api, name, "running");
    }

    var factory = warren.broker().factory();
    factory.setVirtualHost("mdm");
    try (Connection first = factory.newConnection()) {
      factory.setVirtualHost("dc2");
      try (Connection second = factory.newConnection()) {
        Channel dc1 = first.createChannel();
        Channel dc2 = second.createChannel();
        dc2.queueDeclare("payroll", true, false, false, null);
        dc2.queueBind("payroll", "hr.employee", "GK");
        dc1.basicPublish("hr.employee", "GK", null, "hired".getBytes(UTF_8));
        dc1.basicPublish("hr.audit", "", null, "{}".getBytes(UTF_8));
        dc2.basicPublish("", "hr.receipts.out", null, "thanks".getBytes(UTF_8));

        GetResponse hired = take(dc2, "payroll");
        assertThat(hired.getProps().getAppId()).isEqualTo("dc1-shovel");
        assertThat(hired.getProps().getHeaders())
            .containsKeys("x-shovelled", "x-shovelled-timestamp");
        assertThat(take(dc2, "audit.from-dc1").getProps().getContentType())
            .isEqualTo("application/json");
        assertThat(take(dc1, "hr.receipts").getBody()).asString(UTF_8).isEqualTo("thanks");
      }
    }
    JsonNode shovel = api.read("/api/shovels/vhost/%2F/hr_to_dc2");
    assertThat(List.of("type", "state", "blocked_status", "src_queue", "dest_uri"))
        .map(field -> shovel.path(field).asText())
        .containsExactly(
            "static", "running", "running", "wan.hr.employee", "amqp://" + here + "/dc2");
    assertThat(api.delete("/api/shovels/vhost/%2F/hr_to_dc2").expect(400).reason())
        .contains("file");
  }

  @Test
  void aReloadTouchesOnlyWhatChangedAndABadEditNothing(WarrenProcess warren) throws Exception {
    write(warren, "conf.d/kept.conf", lines("kept", "amqp://"));
    Api api = warren.start().api();
    awaitState(api, "kept", "running");
    JsonNode since = link(api, "kept").get("since");

    Path added = write(warren, "conf.d/added.conf", lines("added", "amqp://") + "heartbeat = 5");
    warren.signal("HUP");
    awaitState(api, "added", "running");
    eventually(
        () ->
            assertThat(warren.output()).contains("added added; a restart is needed for protocol"));

    Files.delete(added);
    Path bad = write(warren, "advanced.config", "[\n {rabbit []}].");
    Cli cli = Cli.of(api);
    assertThat(cli.run("reload").expect(1).err())
        .contains("advanced.config:2:10: expected a comma");
    assertThat(link(api, "added").path("state").asText()).isEqualTo("running");

    Files.delete(bad);
    assertThat(api.post("/api/config/reload", "").expect(200).text()).contains("removed added");
    assertThat(api.read("/api/links")).hasSize(1);
    assertThat(link(api, "kept").get("since")).isEqualTo(since);
    try (Connection connection = warren.connect()) {
      Channel channel = connection.createChannel();
      channel.basicPublish("", "kept.out", null, "still".getBytes(UTF_8));
      assertThat(take(channel, "kept.in").getBody()).asString(UTF_8).isEqualTo("still");
    }
  }

  @Test
  void aDeadLinkShowsEverywhereButItsPasswordNowhere(WarrenProcess warren) throws Exception {
    String closed = "amqp://link:hush@127.0.0.1:" + WarrenProcess.freePort();
    Api api = warren.withSettings(lines("dead", closed)).start().api();
    Cli cli = Cli.of(api);
    awaitState(api, "dead", "retrying");

    String metrics = warren.metrics().get("/metrics").text();
    assertThat(metrics)
        .contains("warren_link_failing{kind=\"shovel\",link=\"dead\",vhost=\"/\"} 1.0");
    assertThat(
            Pattern.compile("warren_link_\\w+")
                .matcher(Files.readString(Path.of("../docs/alerts.yml")))
                .results())
        .map(MatchResult::group)
        .isNotEmpty()
        .allMatch(name -> metrics.contains(name + "{"));
    assertThat(
            List.of(
                api.get("/api/health/checks/links").expect(503).text(),
                api.get("/api/shovels").text(),
                cli.ok("links"),
                cli.ok("ctl", "shovel_status"),
                warren.output()))
        .allSatisfy(text -> assertThat(text).contains("dead", "refused").doesNotContain("hush"));

    cli.ok("links", "pause", "dead");
    awaitState(api, "dead", "paused");
    api.get("/api/health/checks/links").expect(200);
    api.post("/api/links/%2F/shovel/dead/restart", "").expect(400);
    api.delete("/api/links/%2F/shovel/dead/pause").expect(204);
    awaitState(api, "dead", "retrying");
    api.put("/api/links/%2F/shovel/other/pause", "").expect(404);

    api.put(
            "/api/parameters/shovel/%2F/dynamic",
            "{\"value\":{\"src-uri\":\"amqp://\",\"src-queue\":\"a\",\"dest-uri\":\"amqp://\",\"dest-queue\":\"b\"}}")
        .expect(201);
    cli.ok("ctl", "delete_shovel", "dynamic");
    api.get("/api/parameters/shovel/%2F/dynamic").expect(404);
  }
}
