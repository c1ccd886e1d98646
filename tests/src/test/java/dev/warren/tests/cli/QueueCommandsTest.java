package dev.warren.tests.cli;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.streams.Streams;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WarrenOnly
class QueueCommandsTest extends BrokerTest {
  private Cli cli;

  @BeforeEach
  void aim(Api api) {
    cli = Cli.of(api);
  }

  @Test
  void namesAndBodiesCannotSteerTheTerminal() throws Exception {
    String name = uniqueName();
    String queue = name + " é/%+\u001b[2J\u009b\u202e";
    channel.queueDeclare(queue, false, true, true, null);
    String plain = queue();
    send(channel, plain, "one\r\n\u001b]0;title\u0007");

    assertThat(cli.with("LC_ALL", "C").ok("queues"))
        .containsPattern("VHOST +NAME +TYPE")
        .containsPattern(plain + " +classic +running +1 +0 +0")
        .contains(name + " é/%+\\u001b[2J\\u009b\\u202e");
    assertThat(cli.ok("queues", "browse", plain))
        .contains("one\\r\\n\\u001b]0;title\\u0007")
        .doesNotContain("PARKED FOR");
    Cli.Result json = cli.run("queues", "list", "--json");
    assertThat(json.json().findValuesAsText("name")).contains(queue);
    assertThat(json.out()).doesNotContain("\u001b", "\u009b", "\u202e");
  }

  @Test
  void browsesDeadLettersAndRedrivesOne() throws Exception {
    String dead = queue();
    String work = queue(Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", dead));
    send(channel, work, "apple", "pear", "plum");
    for (int i = 0; i < 3; i++) {
      channel.basicReject(channel.basicGet(work, false).getEnvelope().getDeliveryTag(), false);
    }
    eventually().until(() -> channel.messageCount(dead) == 3);

    JsonNode page = cli.run("queues", "browse", dead, "--search", "pear", "--json").json();
    assertThat(page.findValuesAsText("payload")).containsExactly("pear");
    assertThat(cli.run("queues", "redrive", dead).expect(2).err()).contains("--all");
    assertThat(cli.ok("queues", "redrive", dead, "--id", page.at("/items/0/id").asText()))
        .contains("1 done");
    assertThat(drain(channel, work)).containsExactly("pear");

    assertThat(cli.run("queues", "move", dead, work, "--all", "--json").json().get("done").asInt())
        .isEqualTo(2);
    assertThat(drain(channel, work)).containsExactly("apple", "plum");
  }

  @Test
  void browsingSaysWhyAMessageWasParked() throws Exception {
    String queue = queue();
    send(channel, queue, "fine");

    Map<String, Object> contract =
        Map.of(
            "x-parked-reason",
            "contract",
            "x-parked-by",
            "employee",
            "x-parked-path",
            "$.id",
            "x-parked-error",
            "missing");
    publish(channel, "", queue, PERSISTENT.builder().headers(contract).build(), "{}");
    publish(
        channel,
        "",
        queue,
        PERSISTENT.builder().headers(Map.of("x-parked-reason", "cycle")).build(),
        "{}");

    assertThat(cli.ok("queues", "browse", queue))
        .contains("PARKED FOR", "contract employee, $.id: missing", "cycle");
  }

  @Test
  void pausesAndResumes() throws Exception {
    String queue = queue();
    cli.ok("queues", "pause", queue);
    Inbox inbox = Inbox.autoAck(channel, queue);
    send(channel, queue, "held");

    assertThat(cli.ok("queues", "show", queue))
        .containsPattern("State +paused")
        .containsPattern("Ready +1");
    cli.ok("queues", "resume", queue);

    assertThat(inbox.nextBodies(1)).containsExactly("held");
  }

  @Test
  void bindsPublishesAndUnbinds() throws Exception {
    String exchange = exchange("topic");
    String queue = queue();

    cli.ok("bindings", "add", exchange, queue, "hr.#");
    cli.piping("né").ok("exchanges", "publish", exchange, "hr.new");
    cli.ok("bindings", "delete", exchange, queue, "hr.#");

    assertThat(drain(channel, queue)).containsExactly("né");
    assertThat(cli.ok("exchanges", "route", exchange, "hr.new")).containsPattern("Queues +\\(none");
  }

  @Test
  void aMissingQueueHasItsOwnExitCode() throws Exception {
    String queue = uniqueName();
    assertThat(cli.run("queues", "purge", queue).expect(3).err()).hasLineCount(1).contains(queue);
  }

  @Test
  void aStreamIsShownReplayedAndErasedFrom(Api api) throws Exception {
    String stream = queue(Streams.with(Streams.KEYED, "x-max-age", "2D"));
    String target = queue();
    Streams.put(channel, stream, "1=a", "..=dots", "1=b");

    cli.ok("streams", "move-consumer", stream, "crm", "--offset", "1");
    assertThat(cli.ok("streams"))
        .containsPattern(stream + " +running +3 +13 B +0 +2 +id")
        .doesNotContain(target);
    assertThat(cli.ok("streams", "show", stream))
        .containsPattern("Max age +2d")
        .containsPattern("Keys +2")
        .containsPattern("crm +away +1 +2");
    cli.ok("streams", "forget-consumer", stream, "crm");
    assertThat(cli.ok("streams", "replay", stream, target, "--key", "1", "--from-time", "0"))
        .contains("2 done");
    assertThat(drain(channel, target)).containsExactly("1=a", "1=b");
    assertThat(api.read("/api/audit?name=" + target).findValuesAsText("target"))
        .containsExactly(stream + " to " + target + ", from_time 0, key_hash 918a9bbdc4900f7d");
    assertThat(cli.ok("streams", "erase", stream, ".."))
        .containsPattern("Records erased +1")
        .containsPattern("Absent +\\(none")
        .contains("at this site");
    assertThat(cli.ok("streams", "key", stream, "1"))
        .containsPattern("Offset +2")
        .containsPattern("Body +1=b");
  }

  @Test
  void changesArguments() throws Exception {
    String queue = queue(Map.of("x-expires", 3_600_000));

    cli.ok("queues", "change", queue, "{\"x-max-length\": 7, \"x-expires\": null}");

    assertThat(cli.ok("queues", "show", queue))
        .contains("x-max-length")
        .doesNotContain("x-expires");
  }
}
