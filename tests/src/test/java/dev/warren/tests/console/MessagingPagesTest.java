package dev.warren.tests.console;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.openqa.selenium.By.cssSelector;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.streams.Streams;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Queues, streams, exchanges, contracts and their messages. */
@WarrenOnly
class MessagingPagesTest extends ConsoleTest {
  @Test
  void aQueueIsCreatedFilledPausedPurgedAndDeleted() throws Exception {
    browser.open("queues").click("New queue").type("name", "life").choose("vhost", "console");
    browser.type("settings-key-0", "x-max-length").type("settings-value-0", "many");
    browser.click("Create").shows("dialog [role=alert]", "x-max-length", "must be a whole number");
    browser.type("settings-value-0", "7").submit().shows("h1", "life");
    assertThat(api.read("/api/queues/console/life").at("/arguments/x-max-length").intValue())
        .isEqualTo(7);

    browser.click("Publish").type("payload", "hello").submit();
    holds("life", 1);
    browser.click("Pause").submit().shows("main", "This queue is paused");
    browser.click("Resume").shows("main .actions", "Pause");
    browser.click("Purge").counts("dialog[open]", 1).press(Keys.ENTER).counts("dialog", 0);
    assertThat(channel.messageCount("life")).as("Enter alone cancels").isEqualTo(1);
    browser.click("Purge").shows("dialog", "1 ready message in life").submit();
    holds("life", 0);
    browser.click("Delete queue").submit().shows("h1", "Queues");
    api.get("/api/queues/console/life").expect(404);
  }

  @Test
  void aConsumerThatTimedOutIsShownWithItsConnectionName() throws Exception {
    channel.queueDeclare("slow", true, false, false, Map.of("x-consumer-timeout", 1));
    Messages.send(channel, "slow", "x");
    try (Connection client = factory.newConnection("payroll <b>")) {
      Inbox inbox = Inbox.manualAck(client.createChannel(), "slow");
      eventually(() -> assertThat(inbox.getChannel().isOpen()).isFalse());
    }
    browser.open("consumers").shows("main", "Closed by their timeout", "slow", "payroll <b>");
    browser.open("queues/console/slow/consumers").shows(ROWS, "payroll <b>");
  }

  @Test
  void tracingIsTurnedOnAndOff() {
    browser
        .open("vhosts/console")
        .click("Edit")
        .tick("tracing")
        .submit()
        .shows(".title", "tracing");
    browser.click("Edit").tick("tracing").submit().counts(".title .badge.warn", 0);
  }

  @Test
  void aStreamIsCreatedReplayedAndErasedFrom() throws Exception {
    browser.open("queues").click("New queue").type("name", "staff").choose("vhost", "console");
    browser.choose("type", "stream").counts("dialog option[value=x-max-age]", 1);
    browser.type("settings-key-0", "x-key-header").type("settings-value-0", "id");
    browser.type("settings-key-1", "x-dedup-window").type("settings-value-1", "60000").submit();
    browser.shows(".title", "staff", "keyed", "dedup");
    Streams.put(channel, "staff", "1=ada", "..=dots", "1=bob");
    api.put("/api/queues/console/staff/consumers/crm", "{\"offset\":0}").expect(201);
    browser.reload().shows(ROWS, "crm").click("Move").type("offset", "1").submit();
    browser.shows(".figures", "Records\n3", "Largest lag\n2");
    assertThat(browser.texts("main button")).doesNotContain("Purge");

    channel.queueDeclare(
        "narrow", true, false, false, Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    browser.click("Replay").type("to", "narrow").type("key", "1").submit();
    browser.open("jobs").shows(ROWS, "waiting for room in queue 'narrow'");
    assertThat(Inbox.autoAck(channel, "narrow").nextBodies(2)).containsExactly("1=ada", "1=bob");
    browser
        .open("queues?vhost=console&q=staff")
        .shows(ROWS, "3 kept, lag 2")
        .counts("main .badge.warn", 0);
    browser
        .open("queues/console/staff/messages")
        .shows(".preview", "1=bob")
        .shows("td:has(+ .preview)", "0\n1\n2");
    assertThat(browser.texts(".selection button")).containsExactly("Copy");

    browser
        .click("Summary")
        .type("record-key", "..")
        .click("Look up")
        .shows("dialog pre", "..=dots");
    browser
        .click("Close")
        .click("Erase key")
        .shows("dialog", "1 of the 3 records", "at this site", "backups")
        .submit();
    browser.shows(".facts", "Erased on").shows(".toasts", "Erased 1 record");
    browser.click("Erase key").shows("dialog", "No record in staff has this key").submit();
    browser.shows(".toasts", "No record had that key");
    browser.click("Look up").shows(".note", "has no record");
    browser.click("Forget").submit().shows("main", "No named consumers");
  }

  @Test
  void aNamedConsumerShowsWhatItMissedAndIsReassigned() throws Exception {
    channel.queueDeclare(
        "brief", true, false, false, Streams.with(Streams.PLAIN, "x-max-age", "1s"));
    api.put("/api/queues/console/brief/consumers/payroll", "{\"offset\":0}").expect(201);
    Streams.put(channel, "brief", "1=ada", "2=bob");
    browser.open("queues/console/brief").shows("main", "payroll has missed 2 records");
    browser.click("Reassign").choose("user", "guest").submit().shows(ROWS, "guest");
    browser.open("queues?vhost=console&q=brief").shows(ROWS, "2 missed");
  }

  @Test
  void aQueueSaysWhyItWaits() throws Exception {
    channel.queueDeclare(
        "stuck",
        true,
        false,
        false,
        Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));
    Streams.put(channel, "stuck", "1=poison", "2=next");
    channel.basicQos(1);
    Inbox inbox = Inbox.manualAck(channel, "stuck");
    for (int i = 0; i < 24; i++) {
      channel.basicReject(inbox.next().getEnvelope().getDeliveryTag(), true);
    }
    browser.open("queues?vhost=console&q=stuck").shows(ROWS, "held up").click("stuck");
    browser.shows("main .notice", "failed 24 times", "wait behind it");
  }

  @Test
  void aContractIsTriedEnforcedAndDeleted() throws Exception {
    browser
        .open("contracts")
        .click("New contract")
        .type("name", "badge")
        .choose("vhost", "console");
    browser.type("exchange", "amq.match").type("schema", "{\"type\":7}");
    browser.click("Save").shows("dialog [role=alert]", "$.type");
    browser.type("schema", "{\"required\":[\"id\"]}").submit();
    browser.open("contracts?vhost=console").shows(ROWS, "badge", "report-only");
    browser.click("Switch mode").submit().shows(ROWS, "enforce");
    channel.basicPublish("amq.match", "k", null, "{}".getBytes(UTF_8));
    assertThat(channel.waitForConfirms()).isFalse();
    browser
        .reload()
        .shows(ROWS, "$.id")
        .click("Parked messages")
        .shows(ROWS, "contract badge, $.id");
    browser.click("Redrive").submit().shows(ROWS, "all skipped", "1 skipped: ", "contract");
    browser.open("contracts?vhost=console").click("Delete").submit().shows("main", "No contracts");
    channel.queueDelete("amq.parked");
  }

  @Test
  void aContractOnAnAbsentExchangeIsNotCalledEnforced() {
    String route = "/api/parameters/contract/console/early";
    api.put(route, "{\"value\":{\"exchange\":\"later\",\"schema\":{}}}").expect(201);
    browser.open("contracts?q=early").shows(ROWS, "does not exist", "checks nothing");
    api.put("/api/exchanges/console/later", "{\"type\":\"topic\"}").expect(201);
    browser.shows(ROWS, "enforce");
    api.delete(route).expect(204);
  }

  @Test
  void deletingADelayedExchangeCountsWhatItHolds() throws Exception {
    channel.exchangeDeclare(
        "slow", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    channel.basicPublish(
        "slow",
        "",
        new BasicProperties.Builder().headers(Map.of("x-delay", 3_600_000)).build(),
        new byte[0]);
    channel.waitForConfirmsOrDie();
    browser
        .open("exchanges/console/slow")
        .click("Delete exchange")
        .shows("dialog", "holds 1 delayed message")
        .submit();
  }

  @Test
  void aSelectionIsRedrivenAndASearchIsMoved() throws Exception {
    declare("dead");
    declare("aside");
    channel.queueDeclare(
        "payroll",
        true,
        false,
        false,
        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
    for (String body : List.of("ada", "bob", "bobby", "cy")) {
      channel.basicPublish("", "payroll", null, body.getBytes(UTF_8));
      channel.waitForConfirmsOrDie();
      channel.basicReject(channel.basicGet("payroll", false).getEnvelope().getDeliveryTag(), false);
    }
    holds("dead", 4);

    browser
        .open("queues/console/dead/messages")
        .counts(".preview button", 4)
        .shows(ROWS, "payroll rejected");
    browser.press("j", "x").shows(".selection", "1 selected message");
    browser.click("Redrive").submit().shows(".gauge", "1 done").counts(".preview button", 3);
    holds("payroll", 1);
    assertThat(drain(channel, "payroll")).containsExactly("ada");

    browser.type(cssSelector(".filter"), "bob").counts(".preview button", 2);
    browser.click("Move").type("to", "aside").submit().shows("main", "No message contains");
    assertThat(drain(channel, "aside")).containsExactly("bob", "bobby");
    assertThat(drain(channel, "dead")).containsExactly("cy");
  }

  @Test
  void namesHeadersAndBodiesStayText() throws Exception {
    String markup = "<img src=x onerror=alert(1)> a/b?c#d%20+é";
    String body = "{\"id\":12345678901234567890,\"note\":\"" + markup + "x".repeat(500) + "end\"}";
    declare(markup);
    var properties = new BasicProperties.Builder().headers(Map.of(markup, Long.MAX_VALUE)).build();
    channel.basicPublish("", markup, properties, body.getBytes(UTF_8));
    channel.waitForConfirmsOrDie();

    browser.open("queues?vhost=console&q=img").click(markup).shows("h1", markup);
    browser.click("Messages").reload().click(cssSelector(".preview button"));
    browser.shows("dialog pre", "\"id\": 12345678901234567890,", markup, "xend");
    browser.shows("dialog .pairs", markup + " " + Long.MAX_VALUE);
    assertThat(browser.texts("main img, dialog img")).isEmpty();
  }

  @Test
  void thePublishFormSendsWhatWasTypedOrSaysWhyNot() throws Exception {
    String id = "123456789012345678901234";
    declare("typed");
    browser.open("queues/console/typed").click("Publish");
    browser.type("headers-key-0", "long").type("headers-value-0", "9007199254740993");
    browser.type("headers-key-1", "longer").type("headers-value-1", id);
    browser.type("headers-key-2", "version").type("headers-value-2", "1.10");
    browser.type("properties-key-0", "message_id").type("properties-value-0", id);
    browser.type("properties-key-1", "correlation_id").type("properties-value-1", "12e3");
    browser.type("properties-key-2", "contentTyp").type("properties-value-2", "text/csv");
    browser.click("Publish").shows("dialog [role=alert]", "“contentTyp” is not a property");
    browser.type("properties-key-2", "Content-Type").submit();
    BasicProperties sent = channel.basicGet("typed", true).getProps();
    assertThat(List.of(sent.getMessageId(), sent.getCorrelationId(), sent.getContentType()))
        .containsExactly(id, "12e3", "text/csv");
    assertThat(sent.getHeaders()).containsEntry("long", 9007199254740993L);
    assertThat(sent.getHeaders().get("longer")).hasToString(id);
    assertThat(sent.getHeaders().get("version")).hasToString("1.10");
  }

  @Test
  void aReplayIncludesTheMinuteThatItEndsAt() throws Exception {
    channel.queueDeclare("timed", true, false, false, Map.of("x-queue-type", "stream"));
    declare("replayed");
    Streams.put(channel, "timed", "1=ada");
    long written = api.read("/api/queues/console/timed/stream").path("last_time").asLong();
    String minute =
        browser
            .run(
                "return new Date(arguments[0]).toLocaleString('sv').slice(0, 16).replace(' ', 'T')",
                written)
            .toString();
    browser.open("queues/console/timed").click("Replay").type("to", "replayed");
    browser.set("from_time", minute).set("to_time", minute).submit();
    holds("replayed", 1);
  }

  @Test
  void theGraphLightsOnlyTheBindingsTakenAndAsksAgain() throws Exception {
    String queue = "hr.employees.europe.north.onboarding.notifications.retry";
    declare(queue);
    channel.exchangeDeclare("entry", "topic");
    channel.exchangeDeclare("relay", "fanout");
    channel.exchangeBind("relay", "entry", "a.*");
    channel.queueBind(queue, "relay", "");
    channel.queueBind(queue, "entry", "b.*");
    browser.open("exchanges/console/entry").type("key", "a.1" + Keys.ENTER);
    browser.counts(".node.lit", 3).counts(".edge.lit", 2).shows(".edge:not(.lit)", "b.*");
    assertThat(String.join("", browser.texts(".node.queue text:not(.kind)"))).isEqualTo(queue);

    channel.exchangeUnbind("relay", "entry", "a.*");
    browser.click("Where would this go?").shows("main", "It would reach no queue");
  }

  @Test
  void theGraphShowsWhereAKeyWouldGo() throws Exception {
    declare("hires");
    declare("leavers");
    channel.exchangeDeclare("people", "fanout");
    channel.queueBind("hires", "people", "");
    browser
        .open("exchanges")
        .click("New exchange")
        .type("name", "events")
        .choose("vhost", "console")
        .submit();
    channel.exchangeBind("people", "events", "*.hired");
    browser
        .click("Add a binding")
        .type("destination", "leavers")
        .type("routing_key", "#.left")
        .submit();

    browser.counts(".node", 4).shows(".edge", "*.hired", "#.left");
    browser
        .type("key", "employee.hired" + Keys.ENTER)
        .counts(".node.lit", 3)
        .shows(".node.queue.lit", "hires");
    browser.type("key", "other" + Keys.ENTER).shows("main", "It would reach no queue");
    assertThat(channel.messageCount("hires")).isZero();

    browser.click(cssSelector("tr:has(a[href$=leavers]) button")).submit().counts(".node", 3);

    api.put(
            "/api/policies/console/spare",
            "{\"pattern\":\"^events$\",\"definition\":{\"alternate-exchange\":\"people\"}}")
        .expect(201);
    browser.reload().shows(".edge", "if nothing matches");
  }
}
