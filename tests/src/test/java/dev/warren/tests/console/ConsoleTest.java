package dev.warren.tests.console;

import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.openqa.selenium.By.cssSelector;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.streams.Streams;
import dev.warren.tests.webhooks.MockEndpoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.openqa.selenium.Keys;

/** What an operator does in the console, checked against what the broker then holds. */
@WarrenOnly
@ExtendWith(SharedBroker.class)
class ConsoleTest {
  private static final String ROWS = "main tbody tr";

  private static Browser browser;
  private static Api api;
  private static ConnectionFactory factory;
  private static Connection connection;
  private static Channel channel;

  @BeforeAll
  static void start(Api shared, Broker broker) throws Exception {
    api = shared;
    browser = new Browser(api.base());
    api.put("/api/vhosts/console", "{}").expect(201);
    api.put("/api/users/console-watcher", "{\"password\":\"pw\",\"tags\":\"monitoring\"}");
    for (String user : List.of("guest", "console-watcher")) {
      api.put(
          "/api/permissions/console/" + user,
          "{\"configure\":\".*\",\"write\":\".*\",\"read\":\".*\"}");
    }
    factory = broker.factory();
    factory.setVirtualHost("console");
    connection = factory.newConnection();
    browser.open("").signIn("guest", "guest");
  }

  @BeforeEach
  void beginAtTheOverview() throws IOException {
    channel = connection.createChannel();
    channel.confirmSelect();
    browser.open("").shows("h1", "Overview");
  }

  @AfterEach
  void noScriptFailedAndNothingBrokeTheCsp() {
    assertThat(browser.faults()).isEmpty();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
      connection.abort();
      api.delete("/api/vhosts/console");
      api.delete("/api/users/console-watcher");
    }
  }

  private static void declare(String queue, String... bodies) throws Exception {
    channel.queueDeclare(queue, true, false, false, null);
    for (String body : bodies) {
      channel.basicPublish("", queue, null, body.getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie();
  }

  private static List<String> take(String queue) throws IOException {
    List<String> bodies = new ArrayList<>();
    for (var got = channel.basicGet(queue, true);
        got != null;
        got = channel.basicGet(queue, true)) {
      bodies.add(new String(got.getBody(), UTF_8));
    }
    return bodies;
  }

  private static void holds(String queue, long messages) {
    eventually(() -> assertThat(channel.messageCount(queue)).isEqualTo(messages));
  }

  @Test
  void everyPageLoadsFromThisNodeAlone() {
    browser.counts(".chart canvas", 2);
    List<?> links =
        (List<?>)
            browser.run("return [...document.querySelectorAll('aside nav a')].map(a => a.hash)");
    assertThat(links).hasSizeGreaterThanOrEqualTo(14);
    for (Object link : links) {
      browser.open(link.toString().substring(2)).counts("main .loading", 0);
      assertThat(browser.texts("aside [aria-current]").get(0))
          .startsWith(browser.texts("h1").get(0));
      assertThat(browser.texts("main").get(0))
          .doesNotContain("could not", "Not found", "may not see");
    }
    assertThat(
            (List<?>)
                browser.run("return performance.getEntriesByType('resource').map(e => e.name)"))
        .isNotEmpty()
        .allMatch(address -> address.toString().startsWith(api.base() + "/"));
    browser.open("queues/console/absent").shows("main", "Not found");
    browser.open("nowhere").shows("h1", "No such page");
  }

  @Test
  void aQueueIsCreatedFilledPausedPurgedAndDeleted() throws Exception {
    browser.open("queues").click("New queue").type("name", "life").choose("vhost", "console");
    browser.type("settings-key-0", "x-max-length").type("settings-value-0", "many");
    browser.click("Create").shows("dialog [role=alert]", "x-max-length");
    browser.type("settings-value-0", "7").submit().shows("h1", "life");
    assertThat(api.read("/api/queues/console/life").at("/arguments/x-max-length").intValue())
        .isEqualTo(7);

    browser.click("Publish").type("payload", "hello").submit();
    holds("life", 1);
    browser.click("Pause").submit().shows("main", "This queue is paused");
    browser.click("Resume").shows("main .actions", "Pause");
    browser.click("Purge").press(Keys.ENTER).counts("dialog", 0);
    assertThat(channel.messageCount("life")).as("Enter alone cancels").isEqualTo(1);
    browser.click("Purge").submit();
    holds("life", 0);
    browser.click("Delete queue").submit().shows("h1", "Queues");
    api.get("/api/queues/console/life").expect(404);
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
    browser.click("Close").click("Erase key").shows("dialog", "at this site", "backups").submit();
    browser.shows(".facts", "Erased on");
    browser.click("Look up").shows(".note", "has no record");
    browser.click("Forget").submit().shows("main", "No named consumers");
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
    browser.open("contracts?vhost=console").click("Delete").submit().shows("main", "No contracts");
    channel.queueDelete("amq.parked");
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
    assertThat(take("payroll")).containsExactly("ada");

    browser.type(cssSelector(".filter"), "bob").counts(".preview button", 2);
    browser.click("Move").type("to", "aside").submit().shows("main", "No message contains");
    assertThat(take("aside")).containsExactly("bob", "bobby");
    assertThat(take("dead")).containsExactly("cy");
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
  }

  @Test
  void longListsArePagedByTheBrokerAndReachedByKeyboard() throws Exception {
    for (int i = 100; i < 220; i++) {
      channel.queueDeclare("many-" + i, false, true, false, null);
    }
    browser
        .press("g", "q")
        .shows("h1", "Queues")
        .press("/", "many-")
        .shows(".pager", "1–50 of 120");
    browser.counts(ROWS, 50).click("Next").click("Next").counts(ROWS, 20);
    browser
        .reload()
        .shows(".pager", "101–120 of 120")
        .press("j", "j", Keys.ENTER)
        .shows("h1", "many-201");
    browser.open("queues?q=many-&page=9").shows(".pager", "1–50 of 120");
    browser.pressControl("k").press("many-177").shows("[role=option]", "many-177");
    browser.press(Keys.ENTER).shows("h1", "many-177");

    String background = "return getComputedStyle(document.body).backgroundColor";
    Object before = browser.run(background);
    assertThat(browser.press("t").reload().run(background)).isNotEqualTo(before);
  }

  @Test
  void aQueueNamesThePolicyThatItObeys() throws Exception {
    declare("ruled");
    api.put(
        "/api/policies/console/low", "{\"pattern\":\"^rul\",\"definition\":{\"max-length\":9}}");
    browser.open("policies").click("New policy").type("name", "high").choose("vhost", "console");
    browser.type("pattern", "^ruled").type("priority", "5");
    browser.type("definition-key-0", "message-ttl").type("definition-value-0", "60000").submit();
    browser.open("queues/console/ruled/policy").counts(ROWS, 2);
    assertThat(browser.texts(ROWS).get(0)).contains("obeyed", "high", "message-ttl 60000");
    assertThat(browser.texts(ROWS).get(1)).contains("shadowed", "low");
    browser.open("audit").shows(ROWS, "guest", "high");
  }

  @Test
  void usersAndVhostsAreAdministered() {
    browser.open("vhosts").click("New virtual host").type("name", "console-2").submit();
    browser.click("Set limits").type("max-queues", "3").submit().shows(".facts", "3");
    browser.open("users").click("New user").type("name", "guest");
    browser.click("Create").shows("dialog", "That name is taken");
    browser.type("name", "console-new").type("password", "secret").submit();
    browser.click("Set a permission").choose("vhost", "console-2").type("write", "^hr").submit();
    browser.click("Edit").type("tags", "management").submit();
    JsonNode seen = api.as("console-new", "secret").read("/api/vhosts");
    assertThat(seen.findValuesAsText("name")).containsExactly("console-2");
    assertThat(api.read("/api/permissions/console-2/console-new").path("write").asText())
        .isEqualTo("^hr");

    browser.click("Delete user").submit().open("vhosts/console-2").click("Delete virtual host");
    browser.type("typed", "console").click("Delete").shows("dialog", "That is not its name");
    browser.type("typed", "console-2").submit();
    api.get("/api/vhosts/console-2").expect(404);
    api.get("/api/users/console-new").expect(404);
  }

  @Test
  void definitionsArePreviewedBeforeTheyAreImported() {
    browser
        .open("definitions")
        .type("definitions", "{")
        .click("Preview changes")
        .counts("[role=alert]", 1);
    browser.type(
        "definitions",
        "{\"queues\":[{\"vhost\":\"console\",\"name\":\"imported\",\"durable\":true}]}");
    browser.click("Preview changes").shows(ROWS, "imported");
    api.get("/api/queues/console/imported").expect(404);
    browser.click("Import").submit();
    api.get("/api/queues/console/imported").expect(200);
  }

  @Test
  void aConsumerIsTracedToItsConnectionWhichIsClosed() throws Exception {
    declare("consumed");
    Connection client = factory.newConnection("crm-sync");
    client.createChannel().basicConsume("consumed", true, "crm-1", (tag, message) -> {}, tag -> {});
    browser.open("connections?q=crm-sync").counts(ROWS, 1);
    browser.open("queues/console/consumed/consumers").shows(ROWS, "crm-1");
    browser
        .click(cssSelector("td a[href^='#/channels/']"))
        .click(cssSelector("dd a"))
        .shows("h1", "crm-sync");
    browser.click("Close connection").submit();
    eventually().until(() -> !client.isOpen());
    client.abort();
  }

  @Test
  void aMonitoringUserLooksButIsOfferedNoChange() throws Exception {
    declare("watched", "visible");
    try {
      browser.open("queues/console/watched/messages").click("Sign out");
      browser.signIn("console-watcher", "wrong").counts("[role=alert]", 1);
      browser
          .signIn("console-watcher", "pw")
          .shows(".preview", "visible")
          .shows("aside", "read-only");
      assertThat(browser.texts("main button"))
          .containsExactly("Refresh", "Previous", "Next", "visible");
      browser.open("cluster").shows(ROWS, "running").counts("main button", 0);
      browser.open("users").shows("main", "You may not see this").counts("main button", 0);
    } finally {
      browser.dropCookies().signIn("guest", "guest").counts("aside", 1);
    }
  }

  @Test
  void aShovelIsCreatedEditedPausedAndDeletedOnTheMap() throws Exception {
    declare("outgoing", "one");
    String closed = "127.0.0.1:" + WarrenProcess.freePort();
    browser.open("links?vhost=console").click("New shovel");
    browser.type("name", "to-dc2").type("src-uri", "amqp:///console").type("src-queue", "outgoing");
    browser.type("dest-uri", "amqp://link:hush@" + closed).type("dest-queue", "arrived").submit();
    browser.shows(ROWS, "to-dc2", "retrying", "refused");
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
  void anUpstreamKeepsItsPasswordAndOtherKeysThroughAnEdit() {
    api.put(
            "/api/parameters/federation-upstream/console/dc3",
            "{\"value\":{\"uri\":\"amqp://link:hush@127.0.0.1:1\",\"max-hops\":2}}")
        .expect(201);
    browser.open("links/upstreams?vhost=console").click("Edit").type("exchange", "hr").submit();
    browser.shows(ROWS, "exchange hr", "max-hops 2", "link:****@");
    assertThat(api.get("/api/definitions").text()).contains("link:hush@");
    browser.click("Delete").submit().shows("main", "No upstreams");
  }
}
