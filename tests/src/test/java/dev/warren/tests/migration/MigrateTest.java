package dev.warren.tests.migration;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.shovels.ForeignBroker;
import dev.warren.tests.shovels.TestShovel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Each test has a virtual host of its own at both brokers. A relay makes the old one look foreign.
 */
@WarrenOnly
class MigrateTest {
  @RegisterExtension static final Sites SITES = new Sites();

  private static final String ALL = "{'configure': '.*', 'write': '.*', 'read': '.*'}";
  private static final String PASSWORD = "s3cr@t/word";

  private static WarrenProcess old;
  private static WarrenProcess warren;

  private final String vhost = "v" + UUID.randomUUID();
  private ForeignBroker foreign;
  private Proxy network;
  private Connection client;
  private Channel there;

  @BeforeAll
  static void start() throws IOException {
    old = SITES.named("old").launch();
    warren = SITES.named("new").start();
    assertThat(old.awaitPortOrExit()).isTrue();
    put(old, "users/mover", "{'password': '" + PASSWORD + "', 'tags': 'administrator'}");
  }

  @BeforeEach
  void connect() throws Exception {
    foreign = new ForeignBroker(old.port());
    network = new Proxy(foreign.port());
    client = connect(old);
    there = client.createChannel();
  }

  @AfterEach
  void close() throws IOException {
    put(warren, "migration", "{'vhosts': ['" + vhost + "'], 'queues': []}");
    client.abort();
    network.close();
    foreign.close();
  }

  private static void put(WarrenProcess broker, String path, String body) {
    Api.Reply reply = broker.api().put("/api/" + path, body.replace('\'', '"'));
    assertThat(reply.status()).as(reply.text()).isIn(201, 204);
  }

  private Connection connect(WarrenProcess broker) throws Exception {
    put(broker, "vhosts/" + vhost, "{}");
    put(broker, "permissions/" + vhost + "/guest", ALL);
    ConnectionFactory factory = broker.broker().factory();
    factory.setVirtualHost(vhost);
    return factory.newConnection("billing");
  }

  private static List<String> numbers(int first, int end) {
    return IntStream.range(first, end).mapToObj(Integer::toString).toList();
  }

  private void fill(String queue, int first, int end) throws Exception {
    Messages.send(there, queue, numbers(first, end).toArray(String[]::new));
  }

  private Cli.Result migrate(String... options) throws Exception {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "migrate",
                "-p",
                vhost,
                "--from",
                old.api().base().toString().replace("//", "//mover@"),
                "--amqp",
                "amqp://127.0.0.1:" + network.port()));
    arguments.addAll(List.of(options));
    Cli.Result result =
        Cli.of(warren.api())
            .with("WARREN_FROM_PASSWORD", PASSWORD)
            .run(arguments.toArray(String[]::new));
    assertThat(result.out() + result.err()).doesNotContain("s3cr");
    return result;
  }

  /**
   * Declares queue {@code q} at both brokers, and starts its link. Returns a channel at the new
   * one.
   */
  private Channel link(Connection here, boolean autoDelete, Map<String, Object> arguments, int port)
      throws Exception {
    Channel channel = here.createChannel();
    there.queueDeclare("q", true, false, autoDelete, arguments);
    channel.queueDeclare("q", true, false, autoDelete, arguments);
    String entry = "{'queue': 'q', 'uri': '%s/%s'}".formatted(TestShovel.uri(port), vhost);
    put(warren, "migration", "{'vhosts': [], 'queues': [" + entry + "]}");
    await("state", "running");
    return channel;
  }

  private void await(String field, Object value) {
    eventually(
        () ->
            assertThat(
                    warren
                        .api()
                        .read("/api/migration")
                        .valueStream()
                        .filter(link -> link.path("vhost").asText().equals(vhost)))
                .singleElement()
                .satisfies(
                    link ->
                        assertThat(link.path(field).asText())
                            .as("%s", link)
                            .isEqualTo(value.toString())));
  }

  @Test
  void reportsMovesAndFinishes() throws Exception {
    there.exchangeDeclare("events", "topic", true);
    there.queueDeclare("orders", true, false, false, Map.of("x-queue-type", "quorum"));
    there.queueDeclare("log", true, false, false, Map.of("x-queue-type", "stream"));
    there.queueDeclare("work", true, false, false, null);
    there.queueDeclare(
        "retry",
        true,
        false,
        false,
        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "work"));
    there.queueBind("orders", "events", "order.#");
    there.queueBind("log", "events", "#");
    BasicProperties sent =
        new BasicProperties.Builder()
            .deliveryMode(2)
            .userId("guest")
            .expiration("3600000")
            .headers(Map.of("CC", List.of("order.copy")))
            .build();
    Messages.publish(there, "events", "order.paid", sent, "a", "b");
    fill("retry", 0, 1);
    fill("work", 0, 2);
    Inbox.manualAck(there, "work").nextBodies(2);
    put(
        old,
        "parameters/shovel/" + vhost + "/out",
        "{'value': {'src-uri': '%s/%s', 'src-queue': 'from', 'dest-uri': 'amqp:///%2$s', 'dest-queue': 'to'}}"
            .formatted(TestShovel.uri(old.port()), vhost));
    put(old, "users/guest", "{'password': 'guest', 'tags': 'administrator,other'}");

    assertThat(migrate("--dry-run", "--finish").expect(1).out())
        .contains(
            "Lets user 'mover' read these vhosts",
            "User 'guest' keeps",
            "Clients are still connected to RabbitMQ: 'billing' as guest");
    warren.api().get("/api/vhosts/" + vhost).expect(404);

    JsonNode moved = migrate("--json").json();
    assertThat(
            moved
                .path("queues")
                .valueStream()
                .map(
                    row ->
                        row.path("name").asText()
                            + " "
                            + row.path("moved")
                            + " "
                            + row.path("state").asText()))
        .contains(
            "orders 2 up to date",
            "log 2 up to date",
            "work 0 waits: consumed at RabbitMQ",
            "retry 0 waits for a consumer here");
    assertThat(warren.api().get("/api/definitions").text()).doesNotContain("s3cr", "src-queue");
    assertThat(warren.api().read("/api/users/guest").path("tags")).hasSize(1);

    Messages.publish(there, "events", "order.paid", sent, "c");
    client.close();
    assertThat(migrate("--finish").expect(0).out())
        .contains("Finished: 9 messages moved, and at most 0 came twice");

    assertThat(warren.api().read("/api/migration")).isEmpty();
    assertThat(old.api().read("/api/parameters/shovel/" + vhost)).isEmpty();
    old.api().get("/api/permissions/" + vhost + "/mover").expect(404);
    warren.api().get("/api/permissions/" + vhost + "/mover").expect(404);
    assertThat(warren.output()).doesNotContain("s3cr");
    try (Connection connection = connect(warren)) {
      Channel here = connection.createChannel();
      GetResponse first = here.basicGet("orders", true);
      assertThat(first.getEnvelope().getExchange()).isEqualTo("events");
      assertThat(first.getEnvelope().getRoutingKey()).isEqualTo("order.paid");
      assertThat(first.getProps()).hasToString(sent.toString());
      assertThat(Messages.drain(here, "orders")).containsExactly("b", "c");
      assertThat(Messages.drain(here, "work")).containsExactly("0", "1");
      assertThat(Messages.drain(here, "retry")).containsExactly("0");
      assertThat(here.messageCount("log")).isEqualTo(3);
      Messages.send(here, "from", "shovelled");
      assertThat(Messages.text(Inbox.autoAck(here, "to").next().getBody())).isEqualTo("shovelled");
    }
  }

  @Test
  void namesEverythingThatStandsInTheWay() throws Exception {
    put(
        old,
        "permissions/" + vhost + "/mover",
        "{'configure': '', 'write': '', 'read': '^(one|two|log)$'}");
    try (Connection connection = connect(warren)) {
      Channel here = connection.createChannel();
      for (String queue : List.of("one", "two", "closed")) {
        there.queueDeclare(queue, true, false, false, null);
        here.queueDeclare(
            queue, true, false, false, queue.equals("closed") ? null : Map.of("x-max-length", 1));
      }
      there.queueDeclare("log", true, false, false, Map.of("x-queue-type", "stream"));
      here.queueDeclare("log", true, false, false, Map.of("x-queue-type", "stream"));
      Messages.send(here, "log", "earlier");
      there.queueDeclare("one2", true, false, false, null);
    }

    assertThat(migrate("--exclude", "2$").expect(1).out())
        .contains("refuses one of the queues (name 'one'", "refuses one of the queues (name 'two'")
        .containsPattern("may not read .*: 'closed'")
        .containsPattern("already have records .*: 'log'")
        .containsPattern("excluded queues .*: 'one2'");
    warren.api().get("/api/queues/" + vhost + "/one2").expect(404);
  }

  @Test
  void deliveryLimitsDropNothingUntilTheMoveEnds() throws Exception {
    put(
        old,
        "policies/" + vhost + "/own",
        "{'pattern': '^by', 'priority': 7, 'definition': {'delivery-limit': 0, 'max-length': 9}}");
    put(
        old,
        "operator-policies/" + vhost + "/cap",
        "{'pattern': 'both', 'definition': {'delivery-limit': 2}}");
    put(
        old,
        "policies/" + vhost + "/mirrored",
        "{'pattern': '', 'priority': 9, 'definition': {'ha-mode': 'all', 'max-length': 1}}");
    for (String queue : List.of("default", "by.policy", "by.both")) {
      there.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
    }
    there.queueDeclare(
        "fixed", true, false, false, Map.of("x-queue-type", "quorum", "x-delivery-limit", 0));
    there.queueDeclare(
        "nowhere",
        true,
        false,
        false,
        Map.of("x-queue-type", "quorum", "x-delivery-limit", 0, "x-dead-letter-exchange", "none"));
    assertThat(migrate("--dry-run").expect(1).out())
        .containsPattern("could drop a message.*: 'nowhere' in " + vhost + "\n");

    migrate("--exclude", "nowhere").expect(0);

    assertThat(policyThere("default")).isEqualTo(Map.of("delivery-limit", "1020"));
    assertThat(policyThere("by.policy"))
        .isEqualTo(Map.of("delivery-limit", "1000", "max-length", "9"));
    assertThat(policyThere("by.both")).containsEntry("delivery-limit", "1000");
    network.reject(true);
    fill("by.policy", 0, 1);
    fill("fixed", 1, 2);
    // As a cut does, this returns each message without an ack.
    for (String queue : List.of("by.policy", "fixed")) {
      try (Channel failing = client.createChannel()) {
        eventually().until(() -> failing.basicGet(queue, false) != null);
      }
    }
    network.reject(false);
    client.close();
    assertThat(migrate("--exclude", "nowhere", "--finish").expect(0).err())
        .contains("'warren-migrate.dead-letters' in " + vhost + " here, which stays");

    for (WarrenProcess broker : List.of(old, warren)) {
      assertThat(broker.api().read("/api/policies/" + vhost).findValuesAsText("name"))
          .containsExactlyInAnyOrder("own", "mirrored");
      assertThat(broker.api().read("/api/operator-policies/" + vhost).findValuesAsText("name"))
          .containsExactly("cap");
    }
    old.api().get("/api/queues/" + vhost + "/warren-migrate.dead-letters").expect(404);
    try (Connection connection = connect(warren)) {
      Channel here = connection.createChannel();
      assertThat(Messages.drain(here, "by.policy")).containsExactly("0");
      assertThat(Messages.drain(here, "warren-migrate.dead-letters")).containsExactly("1");
    }
  }

  @Test
  void anOverrideCopiesThePolicyThatTheQueueObeysAtEveryRun() throws Exception {
    String policy = "{'pattern': '%s', 'priority': %d, 'definition': {'max-length': %d}}";
    put(old, "policies/" + vhost + "/b", policy.formatted("^[[:digit:]]", 1, 1));
    put(old, "policies/" + vhost + "/a", policy.formatted("", 0, 2));

    for (String queue : List.of("7", "tied")) {
      there.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
    }

    migrate().expect(0);
    put(old, "policies/" + vhost + "/A", policy.formatted("", 0, 3));
    migrate().expect(0);

    assertThat(policyThere("7")).isEqualTo(Map.of("delivery-limit", "1020", "max-length", "1"));
    assertThat(policyThere("tied")).isEqualTo(Map.of("delivery-limit", "1020", "max-length", "2"));
    migrate("--cancel").expect(0);

    assertThat(old.api().read("/api/connections").findValuesAsText("connection_name"))
        .containsExactly("billing");
    assertThat(old.api().read("/api/policies/" + vhost).findValuesAsText("name"))
        .containsExactlyInAnyOrder("A", "a", "b");
  }

  @Test
  void deadLettersThatReachNoOtherQueueStandInTheWay() throws Exception {
    there.queueDeclare("dead", true, false, false, null);
    there.queueBind("dead", "amq.topic", "*.arrives");
    for (String queue : List.of("arrives", "circles", "misses")) {
      there.queueDeclare(
          queue,
          true,
          false,
          false,
          Map.of(
              "x-queue-type",
              "quorum",
              "x-delivery-limit",
              5,
              "x-dead-letter-exchange",
              "amq.topic",
              "x-dead-letter-routing-key",
              "dead." + queue));
    }
    there.queueBind("circles", "amq.topic", "dead.circles");

    assertThat(migrate("--dry-run").expect(1).out())
        .containsPattern("is dead-lettered: 'arrives' in " + vhost + "\n")
        .containsPattern(
            "could drop a message.*: 'circles' in %s, 'misses' in %1$s\n".formatted(vhost));
  }

  private Map<String, String> policyThere(String queue) {
    return old.api()
        .read("/api/queues/" + vhost + "/" + queue)
        .path("effective_policy_definition")
        .propertyStream()
        .collect(Collectors.toMap(Map.Entry::getKey, key -> key.getValue().asText()));
  }

  /** The source is a virtual host that does not move, and each confirm there paces the traffic. */
  @Test
  void aBusyLinkIsTakenOverAndItsRepeatsAreCounted() throws Exception {
    there.queueDeclare("q", true, false, false, null);
    put(
        old,
        "parameters/shovel/" + vhost + "/in",
        "{'value': {'src-uri': '%s', 'src-exchange': 'amq.fanout', 'src-exchange-key': '', 'dest-uri': 'amqp:///%s', 'dest-queue': 'q'}}"
            .formatted(TestShovel.uri(old.port()), vhost));
    client.close();
    eventually(
        () ->
            assertThat(old.api().read("/api/shovels/" + vhost).findValuesAsText("state"))
                .containsExactly("running"));
    FutureTask<Cli.Result> finish =
        new FutureTask<>(
            () -> migrate("--finish", "--json", "--source-api", old.api().base().toString()));
    int sent = 0;
    try (Connection upstream = old.connect()) {
      Channel channel = upstream.createChannel();
      new Thread(finish).start();
      while (!finish.isDone()) {
        Messages.publish(channel, "amq.fanout", "", Messages.PERSISTENT, Integer.toString(sent++));
      }
    }

    long counted = finish.get().expect(0).json().path("possible_repeats").asLong();
    List<String> all = numbers(0, sent);
    List<String> arrived = new ArrayList<>();
    try (Connection connection = connect(warren)) {
      Inbox inbox = Inbox.autoAck(connection.createChannel(), "q");
      for (boolean last = false; !last; ) {
        List<String> next = inbox.nextBodies(Math.max(1, sent - arrived.size()));
        arrived.addAll(next);
        last = next.contains(all.get(sent - 1));
      }
    }
    assertThat(new HashSet<>(arrived)).hasSize(sent);
    assertThat(counted).isPositive().isGreaterThanOrEqualTo(arrived.size() - sent);
  }

  @Test
  void aLinkThatIsBehindIsNotDeleted() throws Exception {
    there.queueDeclare("q", true, false, false, null);
    client.close();
    try (Proxy slow = new Proxy(old.port());
        Connection upstream = old.connect()) {
      put(
          old,
          "parameters/shovel/" + vhost + "/in",
          "{'value': {'src-uri': '%s', 'src-exchange': 'amq.direct', 'src-exchange-key': '%s', 'src-prefetch-count': 1, 'dest-uri': 'amqp:///%2$s', 'dest-queue': 'q'}}"
              .formatted(TestShovel.uri(slow.port()), vhost));
      eventually(
          () ->
              assertThat(old.api().read("/api/shovels/" + vhost).findValuesAsText("state"))
                  .containsExactly("running"));
      slow.throttle(3_000);
      Channel channel = upstream.createChannel();
      List<String> backlog = numbers(0, 2_000);
      for (String body : backlog) {
        Messages.publish(channel, "amq.direct", vhost, Messages.PERSISTENT, body);
      }

      String source = old.api().base().toString();
      assertThat(migrate("--finish", "-t", "5", "--source-api", source).expect(1).err())
          .contains("could lose a backlog at their source")
          .contains("'in' in " + vhost + " (behind at its source)");

      slow.throttle(0);
      try (Connection connection = connect(warren)) {
        assertThat(Inbox.autoAck(connection.createChannel(), "q").nextBodies(backlog.size()))
            .isEqualTo(backlog);
      }
      for (WarrenProcess broker : List.of(old, warren)) {
        broker.api().delete("/api/parameters/shovel/" + vhost + "/in").expect(204);
      }
    }
  }

  @Test
  void aLinkFromAVhostThatStaysBehindStandsInTheWay() throws Exception {
    client.close();
    put(
        old,
        "parameters/shovel/" + vhost + "/in",
        "{'value': {'src-uri': 'amqp://', 'src-exchange': 'amq.headers', 'dest-uri': 'amqp:///%s', 'dest-queue': 'q'}}"
            .formatted(vhost));

    assertThat(migrate("--finish").expect(1).out())
        .contains("Finish both vhosts together: 'in' in " + vhost);
    old.api().delete("/api/parameters/shovel/" + vhost + "/in").expect(204);
  }

  @Test
  void anUpstreamIsKeptWhileNoPolicyHereUsesIt() throws Exception {
    there.exchangeDeclare(vhost, "fanout", true);
    client.close();
    connect(warren).close();
    String policy = "policies/" + vhost + "/p";
    put(warren, "queues/" + vhost + "/earlier", "{}");
    put(warren, policy, "{'pattern': '^v', 'definition': {'alternate-exchange': 'other'}}");
    put(old, policy, "{'pattern': '^v', 'definition': {'federation-upstream': 'up'}}");
    String upstream = "parameters/federation-upstream/" + vhost + "/up";
    put(old, upstream, "{'value': {'uri': '%s'}}".formatted(TestShovel.uri(warren.port())));
    eventually(
        () ->
            assertThat(old.api().read("/api/federation-links/" + vhost).findValuesAsText("status"))
                .containsExactly("running"));

    assertThat(migrate("--finish", "-t", "3").expect(1).err())
        .contains("no policy federates it here from 'up'");
    old.api().delete("/api/" + upstream).expect(204);
  }

  @Test
  void lostAcksRepeatNothing() throws Exception {
    try (Connection connection = connect(warren)) {
      Channel here = link(connection, false, Map.of("x-queue-type", "quorum"), network.port());
      network.swallow(true, false);
      fill("q", 0, 50);
      await("forwarded", 50);
      network.reject(true);
      network.swallow(false, false);
      fill("q", 50, 60);
      network.reject(false);

      await("forwarded", 60);
      await("skipped", 50);
      assertThat(Messages.drain(here, "q")).isEqualTo(numbers(0, 60));
    }
  }

  @Test
  void anAutoDeleteQueueOutlivesACut() throws Exception {
    try (Connection connection = connect(warren)) {
      Channel here = link(connection, true, Map.of(), network.port());
      network.reject(true);
      await("state", "retrying");
      fill("q", 0, 300);
      network.reject(false);

      await("forwarded", 300);
      assertThat(Messages.drain(here, "q")).isEqualTo(numbers(0, 300));
    }
  }

  @Test
  void aQueueThatIsFullHereGetsTheRestInOrder() throws Exception {
    try (Connection connection = connect(warren)) {
      put(
          warren,
          "policies/" + vhost + "/small",
          "{'pattern': '^q$', 'definition': {'max-length': 5, 'overflow': 'reject-publish'}}");
      Channel here = link(connection, false, Map.of(), network.port());
      fill("q", 0, 200);
      await("state", "blocked");

      assertThat(Inbox.autoAck(here, "q").nextBodies(200)).isEqualTo(numbers(0, 200));
    }
  }

  /** Without the relay, so that the source numbers its messages. */
  @Test
  void aConsumerThatComesBackHasItsQueueToItself() throws Exception {
    try (Connection connection = connect(warren)) {
      Channel here = link(connection, false, Map.of(), old.port());
      Inbox returned = Inbox.autoAck(there, "q");
      await("waiting", "consumers_there");
      fill("q", 0, 10);
      assertThat(returned.nextBodies(10)).isEqualTo(numbers(0, 10));

      there.basicCancel(returned.tag());
      fill("q", 10, 20);
      assertThat(Inbox.autoAck(here, "q").nextBodies(10)).isEqualTo(numbers(10, 20));
    }
  }

  @Test
  void aMoveIsCancelledWithoutTheOldBroker() throws Exception {
    try (Connection connection = connect(warren)) {
      Channel here = link(connection, false, Map.of(), network.port());
      fill("q", 0, 3);
      await("forwarded", 3);
      network.reject(true);

      assertThat(Cli.of(warren.api()).ok("migrate", "--cancel", "-p", vhost))
          .contains("Stopped carrying 1 queue.");
      assertThat(warren.api().read("/api/migration").findValuesAsText("vhost"))
          .doesNotContain(vhost);
      assertThat(Messages.drain(here, "q")).isEqualTo(numbers(0, 3));
    }
  }

  @Test
  void aBrokerIsNotMovedToItself() throws Exception {
    Cli.Result result =
        Cli.of(old.api())
            .run("migrate", "--from", old.api().base().toString(), "--finish", "--force");

    assertThat(result.expect(2).err()).contains("--from leads to the broker to move to");
  }
}
