package dev.warren.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WarrenOnly
class DelayedMessagesTest extends ApiTest {
  private static final long HOUR_MS = 3_600_000;
  private final String exchange = "/api/exchanges/" + v + "/later";

  @BeforeEach
  void delayThree() {
    api.put(exchange, json("{'type':'x-delayed-message','arguments':{'x-delayed-type':'topic'}}"))
        .expect(201);
    for (String body : List.of("apple", "pear", "plum")) {
      api.post(
              exchange + "/publish",
              json(
                  "{'routing_key':'fruit','payload':'%s','payload_encoding':'string','properties':{'headers':{'x-delay':%d}}}",
                  body, HOUR_MS))
          .expect(200);
    }
  }

  @Test
  void theyAreCountedListedAndCancelled() throws Exception {
    JsonNode found = api.read(exchange + "/messages?search=pear").at("/items/0");
    assertThat(found.get("due_at").asLong() - found.get("published_at").asLong())
        .isEqualTo(HOUR_MS);

    Cli cli = Cli.of(api);
    assertThat(
            cli.ok(
                "exchanges",
                "cancel-delayed",
                "-p",
                vhost,
                "later",
                "--id",
                found.get("id").asText()))
        .contains("1 done");

    assertThat(cli.ok("exchanges", "delayed", "-p", vhost, "later"))
        .contains("DUE", "apple", "plum", "Waiting in all: 2")
        .doesNotContain("pear");
    assertThat(
            api.post(exchange + "/jobs", json("{'action':'move','to':'q','all':true}"))
                .expect(400)
                .reason())
        .contains("must be delete");
    assertThat(api.get("/api/exchanges/" + v + "/amq.topic/messages").expect(400).reason())
        .contains("x-delayed-message");
  }

  @Test
  void aReaderCannotCancelThemAndOneWithATopicPermissionCannotSeeThem() throws Exception {
    Api reader = user("management");
    permit(reader, "", "", "^later$");
    assertThat(reader.read(exchange + "/messages").get("items")).hasSize(3);
    reader.post(exchange + "/jobs", json("{'action':'delete','all':true}")).expect(401);

    api.put(
            "/api/topic-permissions/" + v + "/" + reader.user(),
            json("{'exchange':'later','write':'','read':'^nuts'}"))
        .expect(201);
    reader.get(exchange + "/messages").expect(401);
    reader.post(exchange + "/messages/preview", json("{'all':true}")).expect(401);
  }
}
