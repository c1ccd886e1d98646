package dev.warren.tests.contracts;

import static dev.warren.tests.contracts.Employees.BAD;
import static dev.warren.tests.contracts.Employees.GOOD;
import static dev.warren.tests.contracts.Employees.PARKED;
import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has a virtual host of its own at two sites, and only {@code strict} has a contract. */
@WarrenOnly
class ContractLinkTest {
  @RegisterExtension static final Sites SITES = new Sites();
  private static final String MESHED = "mesh.exchanges = ^hr$";

  private static WarrenProcess lax;
  private static WarrenProcess strict;

  private final String vhost = UUID.randomUUID().toString();
  private Channel source;
  private Channel sink;

  @BeforeAll
  static void start() throws IOException {
    lax = SITES.named("lax").withSettings(MESHED).launch();
    strict = SITES.named("strict").withSettings(MESHED).start();
    assertThat(lax.awaitPortOrExit()).isTrue();
  }

  @BeforeEach
  void declare() throws Exception {
    lax.api().put("/api/vhosts/" + vhost, "").expect(201);
    strict.api().put("/api/vhosts/" + vhost, "").expect(201);
    source = open(lax);
    sink = open(strict);
    sink.queueDeclare("payroll", true, false, false, null);
    sink.queueBind("payroll", "hr", "#");
    Employees.put(strict.api(), vhost, "hr", "").expect(201);
  }

  @AfterEach
  void remove() {
    source.getConnection().abort();
    sink.getConnection().abort();
    lax.api().delete("/api/vhosts/" + vhost).expect(204);
    strict.api().delete("/api/vhosts/" + vhost).expect(204);
  }

  private Channel open(WarrenProcess site) throws IOException, TimeoutException {
    ConnectionFactory factory = site.broker().factory();
    factory.setVirtualHost(vhost);
    Channel channel = factory.newConnection().createChannel();
    channel.exchangeDeclare("hr", "topic", true);
    return channel;
  }

  private String uri(WarrenProcess site) {
    return "amqp://guest:guest@127.0.0.1:" + site.port() + "/" + vhost;
  }

  private void define(WarrenProcess site, String component, String name, String keys) {
    site.api()
        .put(
            "/api/parameters/%s/%s/%s".formatted(component, vhost, name),
            ("{'value':{" + keys + "}}").replace('\'', '"'))
        .expect(201);
  }

  private void shovel(WarrenProcess at, String from, String to) {
    define(
        at,
        "shovel",
        "s",
        "'src-uri':'%s','src-queue':'out','dest-uri':'%s','dest-exchange':'hr'"
            .formatted(from, to));
  }

  private void assertOnlyTheGoodArrive() throws Exception {
    Messages.awaitReady(sink, "payroll", 2);
    Employees.awaitParked(strict.api(), vhost, 2);
    assertThat(drain(sink, "payroll")).containsExactly(GOOD, GOOD);
    assertThat(drain(sink, PARKED)).containsExactly(BAD, "{}");
  }

  private void publishOnceSubscribed() throws Exception {
    String probe =
        "{\"routing_key\":\"k\",\"properties\":{},\"payload\":\"{\\\"id\\\":0}\",\"payload_encoding\":\"string\"}";
    eventually(
        () ->
            assertThat(
                    lax.api()
                        .post("/api/exchanges/" + vhost + "/hr/publish", probe)
                        .json()
                        .path("routed")
                        .asBoolean())
                .isTrue());
    Messages.awaitReady(sink, "payroll", 1);
    sink.queuePurge("payroll");
    Messages.publish(source, "hr", "k", PERSISTENT, BAD, GOOD, "{}", GOOD);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShovelGoesOn(boolean pushes) throws Exception {
    source.queueDeclare("out", true, false, false, null);
    Messages.send(source, "out", BAD, GOOD, "{}", GOOD);
    String local = "amqp:///" + vhost;
    shovel(pushes ? lax : strict, pushes ? local : uri(lax), pushes ? uri(strict) : local);
    assertOnlyTheGoodArrive();
    eventually(
        () ->
            assertThat(lax.api().read("/api/queues/" + vhost + "/out").path("messages").asInt())
                .isZero());
  }

  @Test
  void federationGoesOn() throws Exception {
    define(strict, "federation-upstream", "lax", "'uri':'" + uri(lax) + "'");
    strict
        .api()
        .put(
            "/api/policies/" + vhost + "/p",
            "{\"pattern\":\"^hr$\",\"definition\":{\"federation-upstream-set\":\"all\"}}")
        .expect(201);
    publishOnceSubscribed();
    assertOnlyTheGoodArrive();
  }

  @Test
  void theMeshGoesOn() throws Exception {
    define(strict, "mesh-peer", "lax", "'uri':'" + uri(lax) + "'");
    publishOnceSubscribed();
    assertOnlyTheGoodArrive();
  }

  @Test
  void aCrashKeepsTheContractAndParksNothingTwice() throws Exception {
    source.queueDeclare("out", true, false, false, null);
    List<String> bad = IntStream.range(0, 2_000).mapToObj(Integer::toString).toList();
    Messages.send(source, "out", bad.toArray(String[]::new));
    assertThat(Employees.offer(sink, "hr", "k", Map.of(), "transient")).isFalse();
    assertThat(strict.metrics().get("/metrics").text())
        .contains(
            "warren_contract_violations_total{contract=\"employee\",vhost=\"" + vhost + "\"} 1.0");
    Employees.awaitParked(strict.api(), vhost, 1);
    shovel(strict, uri(lax), "amqp:///" + vhost);
    eventually().pollInterval(Duration.ofMillis(1)).until(() -> sink.messageCount(PARKED) > 1);
    strict.kill();

    sink.getConnection().abort();
    sink = open(strict.start());
    Messages.send(source, "out", GOOD);
    Messages.awaitReady(sink, "payroll", 1);
    Employees.awaitParked(strict.api(), vhost, bad.size() + 1);
    assertThat(Inbox.manualAck(sink, PARKED).nextBodies(bad.size() + 1))
        .isEqualTo(Stream.concat(Stream.of("transient"), bad.stream()).toList());
    assertThat(Employees.offer(sink, "hr", "k", Map.of(), BAD)).isFalse();
  }
}
