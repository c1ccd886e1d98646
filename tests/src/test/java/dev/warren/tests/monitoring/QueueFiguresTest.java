package dev.warren.tests.monitoring;

import static dev.warren.tests.harness.Api.encode;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.domain.ConsumerDetails;
import com.rabbitmq.http.client.domain.NodeInfo;
import com.rabbitmq.http.client.domain.OverviewResponse;
import com.rabbitmq.http.client.domain.QueueInfo;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueFiguresTest extends BrokerTest {
  private String path(String kind, String name) {
    return "/api/" + kind + "/" + encode(broker.vhost()) + "/" + encode(name);
  }

  @Test
  void aQueueCountsWhatItHoldsAndWhatHasPassed(Api api) throws Exception {
    String queue = queue();
    assertThat(channel.basicGet(queue, true)).isNull();
    send(channel, queue, "a", "bb", "ccc", "dddd", "eeeee");
    channel.basicGet(queue, true);
    channel.basicReject(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), true);
    channel.basicQos(1);
    Inbox inbox = Inbox.manualAck(channel, queue);
    channel.basicAck(inbox.next().getEnvelope().getDeliveryTag(), false);
    inbox.next();

    eventually(
        () -> {
          QueueInfo info = api.client().getQueue(broker.vhost(), queue);
          assertThat(
                  List.of(
                      info.getMessagesReady(),
                      info.getMessagesUnacknowledged(),
                      info.getConsumerCount()))
              .containsExactly(2L, 1L, 1L);
          assertThat(info.getState()).isEqualTo("running");
          assertThat(info.getConsumerDetails())
              .extracting(ConsumerDetails::getConsumerTag)
              .containsExactly(inbox.tag());
          JsonNode json = api.read(path("queues", queue));
          assertThat(
                  numbers(
                      json, "message_bytes", "message_bytes_ready", "message_bytes_unacknowledged"))
              .containsExactly(12L, 9L, 3L);
          assertThat(
                  numbers(
                      json.path("message_stats"),
                      "publish",
                      "get_empty",
                      "get_no_ack",
                      "get",
                      "deliver",
                      "redeliver",
                      "ack",
                      "deliver_get"))
              .containsExactly(5L, 1L, 1L, 1L, 2L, 1L, 1L, 4L);
        });
    assertThat(api.client().getQueues()).extracting(QueueInfo::getName).contains(queue);
  }

  static List<Long> numbers(JsonNode json, String... fields) {
    return Stream.of(fields).map(field -> json.path(field).asLong(-1)).toList();
  }

  @Test
  @WarrenOnly
  void theOldestMessageIsFoundInAnyPriorityAndWhileItIsHeld(Api api) throws Exception {
    String queue = queue(Map.of("x-max-priority", 5));
    long before = System.currentTimeMillis();
    Messages.publish(channel, "", queue, stamped(1, 1_000), "old");
    long between = System.currentTimeMillis();
    eventually().until(() -> System.currentTimeMillis() > between + 20);
    Messages.publish(channel, "", queue, stamped(5, 2_000), "urgent");
    channel.basicGet(queue, false);
    long oldTag = channel.basicGet(queue, false).getEnvelope().getDeliveryTag();

    JsonNode json = api.read(path("queues", queue));
    assertThat(json.path("head_message_timestamp").asLong()).isEqualTo(1_000);
    assertThat(json.path("head_message_age_ms").asLong())
        .isBetween(20L, System.currentTimeMillis() - before);

    channel.basicAck(oldTag, false);
    eventually(
        () ->
            assertThat(api.read(path("queues", queue)).path("head_message_timestamp").asLong())
                .isEqualTo(2_000));
    channel.basicAck(0, true);
    eventually(
        () ->
            assertThat(api.read(path("queues", queue)).path("head_message_age_ms").isNull())
                .isTrue());
  }

  private static AMQP.BasicProperties stamped(int priority, long seconds) {
    return new AMQP.BasicProperties.Builder()
        .priority(priority)
        .timestamp(Date.from(Instant.ofEpochSecond(seconds)))
        .build();
  }

  @Test
  void aListIsPagedAndSortedByItsFigures(Api api) throws Exception {
    String mark = uniqueName();
    for (int depth : List.of(2, 0, 3, 1)) {
      String queue = channel.queueDeclare(mark + depth, false, true, false, null).getQueue();
      send(channel, queue, Collections.nCopies(depth, "m").toArray(String[]::new));
    }

    eventually(
        () -> {
          JsonNode page =
              api.read(
                  "/api/queues?page=1&page_size=2&sort=messages&sort_reverse=true&columns=name,messages&name="
                      + mark);
          assertThat(page.path("filtered_count").asInt()).isEqualTo(4);
          assertThat(page.path("items").findValuesAsText("messages")).containsExactly("3", "2");
          assertThat(page.at("/items/0").fieldNames())
              .toIterable()
              .containsExactlyInAnyOrder("name", "messages");
        });
    eventually(
        () ->
            assertThat(api.read(path("queues", mark + 0)).at("/owner_pid_details/name").asText())
                .contains(" -> "));
  }

  @Test
  void anExchangeCountsInAndOutAndANewOneStartsAgain(Api api) throws Exception {
    String exchange = exchange("direct");
    boundQueue(exchange, "both");
    boundQueue(exchange, "both");
    for (String key : List.of("both", "nowhere", "both")) {
      Messages.publish(channel, exchange, key, Messages.TRANSIENT, "m");
    }
    eventually(
        () ->
            assertThat(
                    numbers(
                        api.read(path("exchanges", exchange)).path("message_stats"),
                        "publish_in",
                        "publish_out"))
                .containsExactly(3L, 4L));

    channel.exchangeDelete(exchange);
    api.get(path("exchanges", exchange)).expect(404);
    channel.exchangeDeclare(exchange, "fanout");
    assertThat(api.client().getExchange(broker.vhost(), exchange).getType()).isEqualTo("fanout");
    eventually(
        () -> assertThat(api.read(path("exchanges", exchange)).has("message_stats")).isFalse());
  }

  @Test
  void theOverviewKeepsTheCountsOfClosedChannelsAndSamplesThem(Api api) throws Exception {
    String queue = queue();
    long before = api.read("/api/overview").at("/message_stats/publish").asLong();
    try (Connection passing = broker.connect()) {
      send(passing.createChannel(), queue, "a", "b", "c");
    }

    eventually(
        () -> {
          JsonNode overview =
              api.read(
                  "/api/overview?msg_rates_age=60&msg_rates_incr=5&lengths_age=10&lengths_incr=5");
          assertThat(overview.at("/message_stats/publish_details/samples")).hasSize(13);
          assertThat(overview.at("/message_stats/publish_details/samples/0/sample").asLong())
              .isGreaterThanOrEqualTo(before + 3);
          assertThat(overview.at("/queue_totals/messages_details/samples/0/sample").asLong())
              .isGreaterThanOrEqualTo(3);
        });
    OverviewResponse overview = api.client().getOverview();
    assertThat(overview.getObjectTotals().getConnections()).isPositive();
    assertThat(overview.getListeners())
        .anyMatch(listener -> listener.getPort() == broker.uri().getPort());
    assertThat(api.client().getVhost(broker.vhost()).getMessagesReady()).isGreaterThanOrEqualTo(3);
    NodeInfo node = api.client().getNode(overview.getNode());
    assertThat(node.getMemoryUsed()).isBetween(1L, node.getMemoryLimit());
    assertThat(api.get("/api/overview?lengths_age=6000000&lengths_incr=1").expect(400).reason())
        .isEqualTo("Invalid range parameters: age 6000000, incr 1");
  }
}
