package dev.warren.tests.api;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Subscriber;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Who may hear the broker's own exchanges under the default settings, and what tracing tells. */
@WarrenOnly
class SystemExchangesTest extends ApiTest {
  private static final String TRACE = "amq.rabbitmq.trace";

  @Test
  void onlyAdministratorsMayBindToTheEventsUnlessASettingOpensThem(Broker broker) throws Exception {
    Api user = user("monitoring,policymaker");
    api.put(
        "/api/permissions/%2F/" + user.user(), json("{'configure':'.*','write':'.*','read':'.*'}"));
    ConnectionFactory factory = broker.factory();
    factory.setUsername(user.user());
    factory.setPassword(user.password());
    try (Connection administrator = broker.connect();
        Connection other = factory.newConnection()) {
      Subscriber events =
          new Subscriber(administrator, "amq.rabbitmq.event", "user.authentication.success");
      assertThatThrownBy(() -> new Subscriber(other, "amq.rabbitmq.event", "#"))
          .hasStackTraceContaining("ACCESS_REFUSED - only administrators may bind");
      assertThatThrownBy(() -> new Subscriber(administrator, "amq.rabbitmq.log", "#"))
          .hasStackTraceContaining("reply-code=404");

      String policy = "/api/policies/%2F/" + user.user();
      user.put(
              policy,
              json(
                  "{'pattern':'^amq.rabbitmq.event$','definition':{'alternate-exchange':'amq.fanout'}}"))
          .expect(201);
      assertThat(
              api.post("/api/exchanges/%2F/amq.rabbitmq.event/route", "{}")
                  .json()
                  .path("exchanges"))
          .hasSize(1);
      user.delete(policy);
      broker.connect().close();
      assertThat(events.next().key()).isEqualTo("user.authentication.success");
    }
  }

  private void trace(boolean on) {
    api.put("/api/vhosts/" + v, json("{'tracing':%s}", on)).expect(204);
    assertThat(api.read("/api/vhosts/" + v).path("tracing").booleanValue()).isEqualTo(on);
  }

  @Test
  void publishesAndDeliveriesAreCopiedWhileTracingIsOn() throws Exception {
    try (Connection connection = connect(api)) {
      Subscriber traces = new Subscriber(connection, TRACE, "#");
      Channel channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      publish(channel, "amq.topic", "before", TRANSIENT, "x");
      trace(true);
      publish(
          channel,
          "",
          "q",
          PERSISTENT.builder().messageId("id").headers(Map.of("CC", List.of("other"))).build(),
          "body");
      Subscriber.Heard published = traces.next();
      assertThat(published.key()).isEqualTo("publish.");
      assertThat(text(published.delivery().getBody())).isEqualTo("body");
      assertThat(published.headers())
          .containsKeys("node", "connection")
          .contains(
              entry("exchange_name", ""),
              entry("routing_keys", List.of("q", "other")),
              entry("routed_queues", List.of("q")),
              entry("vhost", vhost),
              entry("user", "guest"),
              entry("channel", 2),
              entry(
                  "properties",
                  Map.of(
                      "delivery_mode",
                      2,
                      "message_id",
                      "id",
                      "headers",
                      Map.of("CC", List.of("other")))));
      channel.basicGet("q", true);
      Subscriber.Heard delivered = traces.next();
      assertThat(delivered.key()).isEqualTo("deliver.q");
      assertThat(delivered.headers()).containsEntry("redelivered", 0);

      trace(false);
      publish(channel, "amq.topic", "after", TRANSIENT, "x");
      trace(true);
      publish(channel, "amq.direct", "again", TRANSIENT, "x");
      assertThat(traces.next().key()).isEqualTo("publish.amq.direct");
      assertThat(api.read("/api/definitions").path("vhosts"))
          .anyMatch(
              each -> each.path("name").asText().equals(vhost) && each.path("tracing").asBoolean());
    }
  }

  @Test
  void aMessageAtTheLimitsOfNamesAndNestingIsStillTraced() throws Exception {
    trace(true);
    Map<String, Object> headers = Map.of();
    for (int depth = 1; depth < 64; depth++) {
      headers = Map.of("in", headers);
    }
    try (Connection connection = connect(api)) {
      Subscriber traces = new Subscriber(connection, TRACE, "publish.#");
      Channel channel = connection.createChannel();
      String exchange = "x".repeat(255);
      channel.exchangeDeclare(exchange, "fanout");
      String large = "x".repeat(700_000);
      publish(channel, exchange, "", TRANSIENT.builder().headers(headers).build(), large);

      Subscriber.Heard trace = traces.next();
      assertThat(trace.key()).hasSize(255);
      assertThat(text(trace.delivery().getBody())).isEqualTo(large);
    }
  }
}
