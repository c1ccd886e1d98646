package dev.warren.tests.contracts;

import static dev.warren.tests.contracts.Employees.BAD;
import static dev.warren.tests.contracts.Employees.GOOD;
import static dev.warren.tests.contracts.Employees.PARKED;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The exchange {@code hr} has a contract on {@code employee.#}, and feeds {@code payroll}. */
@WarrenOnly
@ExtendWith(SharedBroker.class)
class ContractTest {
  private static final String KEYS = "'routing-key':'employee.#',";
  private static final String KEY = "employee.hired";

  private final String vhost = "contracts-" + UUID.randomUUID();
  private Api api;
  private ConnectionFactory factory;
  private Connection connection;
  private Channel channel;

  @BeforeEach
  void declare(Api shared, Broker broker) throws Exception {
    api = shared;
    api.put("/api/vhosts/" + vhost, "").expect(201);
    factory = broker.factory();
    factory.setVirtualHost(vhost);
    connection = factory.newConnection();
    channel = connection.createChannel();
    channel.exchangeDeclare("hr", "topic");
    channel.queueDeclare("payroll", true, false, false, null);
    channel.queueBind("payroll", "hr", "#");
    Employees.put(api, vhost, "hr", KEYS).expect(201);
  }

  @AfterEach
  void remove() {
    connection.abort();
    api.delete("/api/vhosts/" + vhost).expect(204);
  }

  private boolean offer(String exchange, String key, String body) throws Exception {
    return Employees.offer(channel, exchange, key, Map.of(), body);
  }

  private void awaitParked(int count) {
    Employees.awaitParked(api, vhost, count);
  }

  private JsonNode report() {
    return api.read("/api/contracts/" + vhost).get(0);
  }

  @Test
  void aContractSaysWhetherItsExchangeExists() throws Exception {
    assertThat(report().path("exchange_exists").asBoolean()).isTrue();
    channel.exchangeDelete("hr");
    assertThat(report().path("exchange_exists").asText()).isEqualTo("false");
    Cli.Result listed = Cli.of(api).run("contracts", "--vhost", vhost).expect(0);
    assertThat(listed.out()).contains("no exchange").doesNotContain("enforce");
    assertThat(listed.err()).contains("until the exchange 'hr' is declared");
    Employees.put(api, vhost, "amq.default", "").expect(204);
    assertThat(report().path("exchange_exists").asBoolean()).isTrue();
  }

  @Test
  void aViolationIsRefusedAndParkedWithItsReason() throws Exception {
    channel.confirmSelect();
    channel.basicPublish(
        "hr",
        KEY,
        true,
        new BasicProperties.Builder().expiration("0").messageId("m").build(),
        bytes(BAD));
    assertThat(channel.waitForConfirms()).isFalse();
    assertThat(offer("hr", KEY, GOOD)).isTrue();
    assertThat(offer("hr", KEY, "")).isTrue();
    assertThat(offer("hr", "party", "cake")).isTrue();
    assertThat(drain(channel, "payroll")).containsExactly(GOOD, "", "cake");

    awaitParked(1);
    GetResponse parked = channel.basicGet(PARKED, true);
    assertThat(parked.getBody()).isEqualTo(bytes(BAD));
    assertThat(parked.getProps().getMessageId()).isEqualTo("m");
    assertThat(parked.getEnvelope().getRoutingKey()).isEqualTo(KEY);
    assertThat(parked.getProps().getHeaders().entrySet())
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "x-parked-reason=contract",
            "x-parked-by=employee",
            "x-parked-path=$.id",
            "x-parked-error=string found, integer expected",
            "x-parked-exchange=hr",
            "x-parked-routing-key=" + KEY);
    assertThat(report().path("checked").asInt()).isEqualTo(3);
    assertThat(report().path("violations").asInt()).isEqualTo(1);
    assertThat(report().at("/last_violation/path").asText()).isEqualTo("$.id");
  }

  @Test
  void eachOfAStreamOfPublishesGetsItsOwnAnswer() throws Exception {
    List<Long> refused = new CopyOnWriteArrayList<>();
    channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.add(tag));
    channel.confirmSelect();
    for (int i = 1; i <= 900; i++) {
      channel.basicPublish("hr", KEY, Messages.PERSISTENT, bytes(i % 3 == 0 ? "bad " + i : GOOD));
    }
    assertThat(channel.waitForConfirms()).isFalse();
    List<Long> thirds = LongStream.rangeClosed(1, 300).map(i -> 3 * i).boxed().toList();
    eventually(() -> assertThat(refused).isEqualTo(thirds));
    assertThat(channel.messageCount("payroll")).isEqualTo(600);
    awaitParked(300);
    assertThat(drain(channel, PARKED)).isEqualTo(thirds.stream().map(i -> "bad " + i).toList());
  }

  @Test
  void aPublisherThatLeavesAtOnceLosesNothingEvenIfTheBodyIsLarge() throws Exception {
    byte[] large = Messages.randomBytes(2 << 20, 1);
    try (Connection brief = factory.newConnection()) {
      brief.createChannel().basicPublish("hr", KEY, null, large);
    }
    awaitParked(1);
    assertThat(channel.basicGet(PARKED, true).getBody()).isEqualTo(large);
  }

  @Test
  void aParkedQueueThatIsDeletedComesBack() throws Exception {
    for (int round = 0; round < 2; round++) {
      assertThat(offer("hr", KEY, BAD)).isFalse();
      awaitParked(1);
      channel.queueDelete(PARKED);
    }
  }

  @Test
  void aTransactionFailsAsAWhole() throws Exception {
    assertThat(offer("hr", KEY, GOOD)).isTrue();
    Channel transacted = connection.createChannel();
    transacted.txSelect();
    transacted.basicPublish("hr", KEY, null, bytes("rolled back"));
    transacted.txRollback();
    transacted.basicAck(
        transacted.basicGet("payroll", false).getEnvelope().getDeliveryTag(), false);
    transacted.basicPublish("hr", KEY, null, bytes("{\"id\":2}"));
    transacted.basicPublish("hr", KEY, null, bytes(BAD));
    assertThat(Refusal.provoke(transacted, Channel::txCommit))
        .isEqualTo(
            Refusal.ofChannel(
                406,
                "PRECONDITION_FAILED - the message breaks contract 'employee' at $.id: string found, integer expected"));
    Messages.awaitReady(channel, "payroll", 1);
    assertThat(drain(channel, "payroll")).containsExactly(GOOD);
    awaitParked(1);
    assertThat(drain(channel, PARKED)).containsExactly(BAD);
  }

  @Test
  void noWayIntoTheExchangeGetsPastIt() throws Exception {
    channel.exchangeDeclare("front", "fanout");
    channel.exchangeBind("hr", "front", "");
    channel.exchangeDeclare("empty", "direct", false, false, Map.of("alternate-exchange", "hr"));
    channel.exchangeDeclare(
        "later", "x-delayed-message", false, false, Map.of("x-delayed-type", "fanout"));
    channel.exchangeBind("hr", "later", "");
    channel.queueDeclare(
        "dying",
        true,
        false,
        false,
        Map.of(
            "x-message-ttl", 0, "x-dead-letter-exchange", "hr", "x-dead-letter-routing-key", KEY));

    for (String body : List.of(BAD, GOOD)) {
      boolean good = body.equals(GOOD);
      assertThat(offer("front", KEY, body)).isEqualTo(good);
      assertThat(offer("empty", KEY, body)).isEqualTo(good);
      for (String header : List.of("CC", "BCC")) {
        assertThat(Employees.offer(channel, "hr", "party", Map.of(header, List.of(KEY)), body))
            .isEqualTo(good);
      }
      assertThat(Employees.offer(channel, "later", KEY, Map.of("x-delay", 1), body)).isTrue();
      assertThat(offer("", "dying", body)).isTrue();
    }
    awaitParked(6);
    Messages.awaitReady(channel, "payroll", 6);
    assertThat(drain(channel, "payroll")).containsOnly(GOOD);
    assertThat(drain(channel, PARKED)).containsOnly(BAD);
  }

  @Test
  void aChangeHoldsForTheNextMessageOfAnOpenChannel() throws Exception {
    assertThat(offer("", "payroll", BAD)).isTrue();
    Employees.put(api, vhost, "amq.default", "'routing-key':'payroll',").expect(204);
    assertThat(offer("", "payroll", BAD)).isFalse();
    assertThat(offer("hr", KEY, BAD)).isTrue();
    Employees.put(api, vhost, "hr", "'mode':'report-only',").expect(204);
    assertThat(offer("hr", "", BAD)).isTrue();
    assertThat(report().path("violations").asInt()).isEqualTo(2);
    Employees.put(api, vhost, "hr", "").expect(204);
    assertThat(offer("hr", "", BAD)).isFalse();
    api.delete("/api/parameters/contract/" + vhost + "/employee").expect(204);
    assertThat(offer("hr", "", BAD)).isTrue();
    assertThat(channel.messageCount("payroll")).isEqualTo(4);
    awaitParked(2);
  }

  @Test
  void aLinkWithoutNumbersIsAcknowledged() throws Exception {
    factory.setClientProperties(Map.of("platform", "Erlang", "connection_name", "Shovel hr"));
    try (Connection shovel = factory.newConnection()) {
      assertThat(Employees.offer(shovel.createChannel(), "hr", KEY, Map.of(), BAD)).isTrue();
    }
    awaitParked(1);
    assertThat(drain(channel, "payroll")).isEmpty();
  }

  @Test
  void overHttpItIs422() {
    String message =
        "{\"routing_key\":\"employee\",\"properties\":{},\"payload\":\"{}\",\"payload_encoding\":\"string\"}";
    assertThat(api.post("/api/exchanges/" + vhost + "/hr/publish", message).expect(422).reason())
        .contains("'employee' at $.id");
    awaitParked(1);
  }

  @Test
  void aBadContractIsRefusedAndFetchesNothing() throws Exception {
    assertThat(Employees.put(api, vhost, "hr", "'routing_key':'a',").expect(400).reason())
        .contains("'routing_key' is not a known key");
    assertThat(Employees.put(api, vhost, "hr", "'mode':'loud',").expect(400).reason())
        .contains("enforce, report-only");
    try (ServerSocketChannel server =
        ServerSocketChannel.open()
            .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      server.configureBlocking(false);
      String address = "http://127.0.0.1:" + server.socket().getLocalPort() + "/s.json";
      for (String keyword : List.of("$ref", "$schema")) {
        String value =
            "{\"value\":{\"exchange\":\"hr\",\"schema\":{\"%s\":\"%s\"}}}"
                .formatted(keyword, address);
        assertThat(
                api.put("/api/parameters/contract/" + vhost + "/remote", value)
                    .expect(400)
                    .reason())
            .contains(address);
      }
      assertThat(server.accept()).isNull();
    }
  }

  @Test
  void aPolicymakerMustBeAbleToConfigureTheExchange() {
    api.put("/api/users/" + vhost, "{\"password\":\"pw\",\"tags\":\"policymaker\"}").expect(201);
    api.put(
        "/api/permissions/" + vhost + "/" + vhost,
        "{\"configure\":\"^own$\",\"write\":\".*\",\"read\":\".*\"}");
    Api maker = api.as(vhost, "pw");
    String path = "/api/parameters/contract/" + vhost + "/employee";
    Employees.put(maker, vhost, "own", "").expect(401);
    maker.delete(path).expect(401);
    api.delete(path).expect(204);
    Employees.put(maker, vhost, "hr", "").expect(401);
    Employees.put(maker, vhost, "own", "").expect(201);
    api.delete("/api/users/" + vhost).expect(204);
  }

  @Test
  void itTravelsInDefinitions() throws Exception {
    String definitions = api.get("/api/definitions/" + vhost).expect(200).text();
    api.delete("/api/parameters/contract/" + vhost + "/employee").expect(204);
    assertThat(
            api.post("/api/definitions/" + vhost, definitions.replace("integer", "whole"))
                .expect(400)
                .reason())
        .contains("$.properties.id.type");
    api.post("/api/definitions/" + vhost, definitions).expect(204);
    assertThat(offer("hr", KEY, BAD)).isFalse();
  }

  @Test
  void theCommandLineSetsChecksAndLists() throws Exception {
    Cli cli = Cli.of(api);
    cli.piping("\uFEFF{\"required\":[\"name\"]}\r\n")
        .ok("contracts", "set", "-p", vhost, "named", "hr", "-", "--report-only");
    assertThat(
            cli.piping(GOOD).run("contracts", "check", "-p", vhost, "named", "-").expect(1).out())
        .contains("$.name");
    assertThat(offer("hr", KEY, GOOD)).isTrue();
    assertThat(cli.ok("contracts", "-p", vhost))
        .containsPattern("named +1 +hr +# +report-only +1 +1 .*\\$\\.name");
  }
}
