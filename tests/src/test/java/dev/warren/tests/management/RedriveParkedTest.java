package dev.warren.tests.management;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Messages that were parked before they reached any queue go through their exchange again. */
@WarrenOnly
class RedriveParkedTest {
  private static final String PARKED = "/api/queues/%2F/amq.parked";
  private static final String CONTRACT = "/api/parameters/contract/%2F/employee?force=true";

  /** Returns the reasons for what it skipped. */
  private static List<String> redrive(Api api) {
    String job =
        "/api/jobs/"
            + api.post(PARKED + "/jobs", "{\"action\":\"redrive\",\"all\":true}")
                .expect(202)
                .json()
                .path("id")
                .asText();
    return eventually()
        .until(() -> api.read(job), now -> now.path("state").asText().equals("done"))
        .findValuesAsText("reason");
  }

  private static void require(Api api, String field) {
    api.put(
        CONTRACT,
        """
        {"value": {"exchange": "amq.fanout", "schema": {"type": "object", "required": ["%s"]}}}"""
            .formatted(field));
  }

  @Test
  void oneThatBrokeAContractIsCheckedAgain(WarrenProcess warren) throws Exception {
    try (Connection connection = warren.start().connect()) {
      Api api = warren.api();
      Channel channel = connection.createChannel();
      for (String queue : List.of("crm", "payroll")) {
        channel.queueDeclare(queue, true, false, false, null);
        channel.queueBind(queue, "amq.fanout", "");
      }
      require(api, "name");
      channel.confirmSelect();
      channel.basicPublish("amq.fanout", "hired", PERSISTENT, bytes("{\"id\":7}"));
      channel.basicPublish("amq.fanout", "hired", PERSISTENT, bytes("{}"));
      assertThat(channel.waitForConfirms()).isFalse();
      awaitReady(channel, "amq.parked", 2);
      require(api, "id");
      api.put("/api/users/clerk", "{\"password\":\"pw\",\"tags\":\"management\"}");
      api.put(
          "/api/permissions/%2F/clerk",
          "{\"configure\":\"\",\"write\":\"amq.default\",\"read\":\".*\"}");

      assertThat(redrive(api.as("clerk", "pw"))).containsExactly("forbidden");
      assertThat(redrive(api)).containsExactly("contract");

      assertThat(drain(channel, "crm")).containsExactly("{\"id\":7}");
      GetResponse copy = channel.basicGet("payroll", true);
      assertThat(copy.getEnvelope().getRoutingKey()).isEqualTo("hired");
      assertThat(copy.getProps().getHeaders()).isNullOrEmpty();
      assertThat(drain(channel, "amq.parked")).containsExactly("{}");
    }
  }

  @Test
  void aDelayedOneThatMatchedNothingIsParkedUntilItDoes(WarrenProcess warren) throws Exception {
    try (Connection connection = warren.start().connect()) {
      Api api = warren.api();
      Channel channel = connection.createChannel();
      channel.exchangeDeclare(
          "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
      publish(
          channel,
          "later",
          "hired",
          TRANSIENT.builder().headers(Map.of("x-delay", 1)).build(),
          "record");

      eventually(
          () ->
              assertThat(api.get(PARKED + "/messages").json().findValuesAsText("x-parked-reason"))
                  .containsExactly("no_route"));
      assertThat(redrive(api)).containsExactly("no_route");
      channel.queueDeclare("crm", true, false, false, null);
      channel.queueBind("crm", "later", "hired");

      assertThat(redrive(api)).isEmpty();
      assertThat(drain(channel, "crm")).containsExactly("record");
    }
  }
}
