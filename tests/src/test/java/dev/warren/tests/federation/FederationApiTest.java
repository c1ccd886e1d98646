package dev.warren.tests.federation;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class FederationApiTest extends FederationTest {
  @Test
  void listsLinksAndSaysWhyOneIsDown() throws Exception {
    down.declare("q");
    down.upstream("good", up.uri(), "'queue':'theirs'");
    down.upstream("bad", up.uri().replace(":guest@", ":hunter2@"));
    down.federate("^q$");
    down.awaitLinks("running", "error");

    JsonNode good = down.links().get(1);
    Map.of(
            "type", "queue",
            "queue", "q",
            "upstream", "good",
            "upstream_queue", "theirs",
            "consumer_tag", "federation-link-good",
            "uri", up.uri().replace("guest:guest@", ""))
        .forEach((field, value) -> assertThat(good.path(field).asText()).isEqualTo(value));
    // rabbitmqadmin requires these, and Telegraf reads the channel's counts.
    assertThat(List.of("node", "vhost", "id", "status"))
        .allMatch(key -> good.path(key).isTextual());
    assertThat(good.at("/local_channel/message_stats"))
        .hasToString("{\"publish\":0,\"confirm\":0}");
    assertThat(api.read("/api/federation-links/" + down.vhost + "/state/down"))
        .singleElement()
        .asString()
        .contains("ACCESS_REFUSED")
        .doesNotContain("hunter2");
    assertThat(Cli.of(api).ok("ctl", "federation_status", "--only-down"))
        .contains("bad", "ACCESS_REFUSED")
        .doesNotContain("good");
  }

  @Test
  void aRestartedLinkConnectsAgainAndGoesOn() throws Exception {
    down.declare("q", "k");
    down.upstream("up", up.uri());
    down.federate("^x$");
    down.awaitLinks("running");
    List<String> before = up.helpers("exchanges");
    JsonNode link = down.links().get(0);
    String path =
        "/api/federation-links/vhost/%s/%s/%s/restart"
            .formatted(down.vhost, "ID", Api.encode(link.path("node").asText()));

    api.delete(path).expect(404);
    api.delete(path.replace("ID", link.path("id").asText())).expect(204);
    up.publish("k", "meanwhile");
    eventually(() -> assertThat(up.helpers("exchanges")).hasSize(1).isNotEqualTo(before));
    assertThat(Inbox.autoAck(down.channel, "q").nextBodies(1)).containsExactly("meanwhile");
  }

  @Test
  void refusesWhatIsMalformedAndNamesTheKey() {
    Map.of(
            "'max-hops':0", "max-hops",
            "'prefetch-count':70000", "prefetch-count",
            "'ack-mode':'sometimes'", "ack-mode",
            "'expires':'soon'", "expires",
            "'trust-user-id':3", "trust-user-id",
            "'queue-type':'stream'", "queue-type",
            "'max_hops':2", "max_hops")
        .forEach(
            (entry, key) -> {
              assertThat(refusal("federation-upstream", "{'uri':'amqp://'," + entry + "}"))
                  .contains(key);
              assertThat(refusal("federation-upstream-set", "[{'upstream':'u'," + entry + "}]"))
                  .contains(key);
            });
    assertThat(refusal("federation-upstream", "{'uri':'http://u:hunter2@127.0.0.1'}"))
        .contains("uri")
        .doesNotContain("hunter2");
    assertThat(down.policy("x", "'federation-upstream-pattern':'('").expect(400).reason())
        .contains("regular expression");
    assertThat(
            down.policy("x", "'federation-upstream':'a','federation-upstream-set':'b'")
                .expect(400)
                .reason())
        .contains("only one of");
  }

  private String refusal(String component, String value) {
    return down.parameter(component, "p", value).expect(400).reason();
  }
}
