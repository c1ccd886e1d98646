package dev.warren.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.webhooks.MockEndpoint;
import org.junit.jupiter.api.Test;

/** Shovels, webhooks and federation upstreams. */
@WarrenOnly
class LinkPagesTest extends ConsoleTest {
  @Test
  void aShovelIsCreatedEditedPausedAndDeletedOnTheMap() throws Exception {
    declare("outgoing", "one");
    String closed = "127.0.0.1:" + WarrenProcess.freePort();
    browser.open("links?vhost=console").click("New shovel");
    browser.type("name", "to-dc2").type("src-uri", "amqp:///console").type("src-queue", "outgoing");
    browser.type("dest-uri", "amqp://link:hush@" + closed).type("dest-queue", "arrived").submit();
    browser.shows(ROWS, "to-dc2", "by guest", "retrying", "refused");
    browser.shows(".site.bad", closed).shows(".lane.bad", "1 waiting");
    assertThat(browser.texts("main").get(0)).doesNotContain("hush");

    browser.click("Edit").type("dest-uri", "amqp:///console").submit().shows(ROWS, "running");
    holds("arrived", 1);
    browser.shows(".home", "within").click("Probe").shows("dialog", "to-dc2", "Connected");
    browser.click("Close").click("Pause").shows(ROWS, "paused");
    browser.click("Resume").shows(ROWS, "running");
    browser.click("Delete").submit().shows("main", "No links");
  }

  @Test
  void aShovelToItselfIsRefusedAndABlankKeyTakesAllOfATopic() throws Exception {
    declare("circle");
    browser.open("links?vhost=console").click("New shovel").type("name", "all");
    browser.type("src-uri", "amqp:///console").type("src-queue", "circle");
    browser.type("dest-uri", "amqp:///console").type("dest-queue", "circle");
    browser.click("Save").shows("dialog [role=alert]", "source");

    browser
        .choose("src-kind", "exchange")
        .type("src-exchange", "amq.topic")
        .submit()
        .shows(ROWS, "running");
    channel.basicPublish("amq.topic", "any.key", null, new byte[0]);
    holds("circle", 1);
    browser
        .click("Delete")
        .shows("dialog", "its buffer is deleted for good, with")
        .submit()
        .shows("main", "No links");
  }

  @Test
  void aShovelThatGetsNoAnswerIsShownAsStalled() throws Exception {
    declare("unanswered");
    try (var proxy = new Proxy(factory.getPort())) {
      api.put(
              "/api/parameters/shovel/console/mute",
              """
              {"value": {"src-uri": "amqp:///console", "src-queue": "unanswered", "dest-queue": "far",
                "dest-uri": "amqp://guest:guest@127.0.0.1:%d/console?confirm_timeout=1"}}"""
                  .formatted(proxy.port()))
          .expect(201);
      browser.open("links?vhost=console").shows(ROWS, "running");
      proxy.swallow(false, true);
      declare("unanswered", "one");
      browser.shows(".link-state .bad", "stalled").counts(".site.bad", 1);
    }
    browser.click("Delete").submit().shows("main", "No links");
  }

  @Test
  void aShovelCountsWhatItParksAndItsErrorsAreInWords() throws Exception {
    declare("strays", "one");
    String shovel =
        """
        {"value": {"src-uri": "amqp:///console", "src-queue": "strays", "dest-uri": "amqp:///console", %s}}""";
    String route = "/api/parameters/shovel/console/stray";
    api.put(
            route,
            shovel.formatted("\"dest-exchange\": \"amq.direct\", \"on-unroutable\": \"park\""))
        .expect(201);
    browser.open("links?vhost=console").click("1 parked so far").shows(ROWS, "no route, by stray");
    api.put(
            route,
            shovel.formatted(
                "\"dest-queue\": \"odd\", \"dest-queue-args\": {\"x-message-ttl\": -5}"))
        .expect(204);
    browser.open("links?vhost=console").shows(ROWS, "-5 is negative");
    api.delete(route).expect(204);
    channel.queueDelete("amq.parked");
  }

  @Test
  void aWebhookIsCreatedEditedPausedAndDeleted() throws Exception {
    declare("crm", "one");
    try (var endpoint = new MockEndpoint()) {
      endpoint.answer(call -> call.line().endsWith("/in") ? 204 : 404);
      browser.open("links?vhost=console").click("New webhook").type("name", "to-crm");
      browser.type("queue", "crm").type("url", endpoint.url()).type("secret", "hush").submit();
      browser.shows(ROWS, "to-crm", "webhook", "blocked", "answered 404");

      browser.click("Edit").type("url", endpoint.url() + "/in").submit().shows(ROWS, "running");
      holds("crm", 0);
      assertThat(api.get("/api/definitions/console").text()).contains("\"secret\":\"hush\"");
      browser.click("Pause").shows(ROWS, "paused");
      browser.click("Delete").submit().shows("main", "No links");
    }
  }

  @Test
  void anUpstreamKeepsItsPasswordAndOtherKeysThroughAnEdit() throws Exception {
    api.put(
            "/api/parameters/federation-upstream/console/dc3",
            "{\"value\":{\"uri\":\"amqp://link:hush@127.0.0.1:1\",\"max-hops\":2}}")
        .expect(201);
    browser.open("links/upstreams?vhost=console").click("Edit").type("exchange", "hr").submit();
    browser.shows(ROWS, "exchange hr", "max-hops 2", "link:****@");
    assertThat(api.get("/api/definitions").text()).contains("link:hush@");
    channel.exchangeDeclare("fed", "topic");
    api.put(
            "/api/policies/console/fed",
            "{\"pattern\":\"^fed$\",\"definition\":{\"federation-upstream\":\"dc3\"}}")
        .expect(201);
    browser
        .open("links?vhost=console")
        .shows(ROWS, "from dc3")
        .open("links/upstreams?vhost=console")
        .shows(ROWS, "max-hops");
    browser
        .click("Delete")
        .shows("dialog", "This stops 1 link (fed)")
        .submit()
        .shows("main", "No upstreams");
  }

  @Test
  void aShovelGetsAnAmqp10EndWhoseLinkShowsAtItsConnection() throws Exception {
    declare("over10", "one");
    browser.open("links?vhost=console").click("New shovel").type("name", "modern");
    browser.type("src-uri", "amqp://guest:guest@127.0.0.1:" + factory.getPort() + "/console");
    browser.choose("src-kind", "AMQP 1.0 address").type("src-address", "/queues/over10");
    browser.type("dest-uri", "amqp:///console").choose("dest-kind", "AMQP 1.0 address");
    browser.type("dest-address", "/queues/arrived10").submit().shows(ROWS, "running");
    holds("arrived10", 1);

    String connection =
        api.read("/api/vhosts/console/connections")
            .valueStream()
            .filter(each -> each.has("container_id"))
            .findAny()
            .orElseThrow()
            .get("name")
            .asText();
    browser
        .open("connections/" + Api.encode(connection))
        .shows("main", "AMQP 1-0", "Consuming links", "/queues/over10");
    api.delete("/api/parameters/shovel/console/modern").expect(204);
  }
}
