package dev.warren.tests.monitoring;

import static dev.warren.tests.harness.Api.encode;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.monitoring.QueueFiguresTest.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.http.client.domain.ChannelInfo;
import com.rabbitmq.http.client.domain.ConnectionInfo;
import com.rabbitmq.http.client.domain.ConsumerDetails;
import com.rabbitmq.http.client.domain.UserPermissions;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ClientFiguresTest extends BrokerTest {
  private final String label = uniqueName();

  private Connection labelled() throws Exception {
    ConnectionFactory factory = broker.factory();
    factory.setClientProperties(Map.of("connection_name", label));
    factory.setRequestedHeartbeat(17);
    return connect(factory);
  }

  private ConnectionInfo find(Api api) {
    return eventually()
        .until(
            () ->
                api.client().getConnections().stream()
                    .filter(each -> label.equals(each.getClientProperties().getConnectionName()))
                    .findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  @Test
  void aQueueShowsTheConsumersThatAConnectionStillHasOnIt(Api api) throws Exception {
    Channel consuming = labelled().createChannel();
    String queue = queue();
    String other = queue();
    consuming.basicConsume(queue, true, "cancelled", new DefaultConsumer(consuming));
    consuming.basicConsume(queue, true, "stays", new DefaultConsumer(consuming));
    consuming.basicConsume(other, true, "elsewhere", new DefaultConsumer(consuming));
    consuming.basicCancel("cancelled");

    assertThat(
            api.read("/api/queues/" + encode(broker.vhost()) + "/" + encode(queue))
                .path("consumer_details")
                .findValuesAsText("consumer_tag"))
        .containsExactly("stays");
  }

  @Test
  void aConnectionShowsItsTuningBytesAndChannels(Api api) throws Exception {
    Channel busy = labelled().createChannel(7);
    String queue = queue();
    send(busy, queue, "x".repeat(10_000), "second");
    busy.basicQos(1);
    Inbox inbox = Inbox.manualAck(busy, queue);
    inbox.next();
    String name = find(api).getName();

    eventually(
        () -> {
          JsonNode json = api.read("/api/connections/" + encode(name));
          assertThat(numbers(json, "timeout", "channels", "port"))
              .containsExactly(17L, 1L, (long) broker.uri().getPort());
          assertThat(numbers(json, "recv_oct", "send_oct"))
              .allMatch(octets -> octets > 10_000 && octets < 12_000);
          assertThat(json.path("user_provided_name").asText()).isEqualTo(label);
          JsonNode seventh = api.read("/api/channels/" + encode(name + " (7)"));
          assertThat(
                  numbers(
                      seventh,
                      "prefetch_count",
                      "consumer_count",
                      "messages_unacknowledged",
                      "messages_unconfirmed"))
              .containsExactly(1L, 1L, 1L, 0L);
          assertThat(numbers(seventh.path("message_stats"), "publish", "confirm", "deliver"))
              .containsExactly(2L, 2L, 1L);
          assertThat(seventh.at("/consumer_details/0/queue/name").asText()).isEqualTo(queue);
        });
    assertThat(api.client().getChannels(name))
        .extracting(ChannelInfo::getNumber)
        .containsExactly(7);
    api.get("/api/channels/" + encode(name + " (8)")).expect(404);
  }

  @Test
  void aTransactionShowsWhatIsUncommitted(Api api) throws Exception {
    String queue = queue();
    send(channel, queue, "a");
    Channel transacted = labelled().createChannel();
    transacted.txSelect();
    transacted.basicAck(transacted.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
    transacted.basicPublish("", queue, null, bytes("b"));
    transacted.basicPublish("", queue, null, bytes("c"));
    String path = "/api/channels/" + encode(find(api).getName() + " (1)");

    eventually(
        () ->
            assertThat(numbers(api.read(path), "messages_uncommitted", "acks_uncommitted"))
                .containsExactly(2L, 1L));
    transacted.txCommit();
    eventually(
        () ->
            assertThat(numbers(api.read(path), "messages_uncommitted", "acks_uncommitted"))
                .containsExactly(0L, 0L));
    eventually(() -> assertThat(api.read(path).at("/message_stats/ack").asLong()).isOne());
  }

  @Test
  void theSingleActiveConsumerIsToldFromThoseThatWait(Api api) throws Exception {
    String queue = queue(Map.of("x-single-active-consumer", true));
    Inbox first = Inbox.autoAck(channel, queue);
    Inbox second = Inbox.autoAck(connect().createChannel(), queue);
    Supplier<Map<String, String>> statuses =
        () ->
            api.client().getConsumers(broker.vhost()).stream()
                .filter(consumer -> consumer.getQueueDetails().getName().equals(queue))
                .collect(
                    Collectors.toMap(
                        ConsumerDetails::getConsumerTag, ConsumerDetails::getActivityStatus));

    eventually(
        () ->
            assertThat(statuses.get())
                .isEqualTo(Map.of(first.tag(), "single_active", second.tag(), "waiting")));
    channel.basicCancel(first.tag());
    eventually(() -> assertThat(statuses.get()).isEqualTo(Map.of(second.tag(), "single_active")));
  }

  @Test
  @WarrenOnly
  void aUserSeesAndClosesOnlyWhatIsTheirs(Api api) throws Exception {
    api.put("/api/vhosts/" + label, "").expect(201);
    api.put("/api/users/" + label, "{\"password\":\"p\",\"tags\":\"management\"}").expect(201);
    try {
      api.client().updatePermissions(label, label, new UserPermissions(".*", ".*", ".*"));
      ConnectionFactory factory = broker.factory();
      factory.setUsername(label);
      factory.setPassword("p");
      factory.setVirtualHost(label);
      Connection own = connect(factory);
      own.createChannel().queueDeclare("theirs", false, true, false, null);
      send(channel, queue(), "not theirs");
      labelled();
      String other = "/api/connections/" + encode(find(api).getName());
      Api user = api.as(label, "p");

      for (String list : List.of("queues", "exchanges", "connections", "channels")) {
        assertThat(user.read("/api/" + list).findValuesAsText("vhost"))
            .as(list)
            .containsOnly(label);
      }
      JsonNode overview = user.read("/api/overview");
      assertThat(numbers(overview.path("object_totals"), "queues", "connections", "channels"))
          .containsExactly(1L, 1L, 1L);
      assertThat(overview.at("/queue_totals/messages").asLong(-1)).isZero();
      assertThat(overview.at("/message_stats/publish").asLong(-1)).isZero();
      assertThat(api.read("/api/connections/username/" + label).findValuesAsText("user"))
          .containsExactly(label);
      user.get(other).expect(401);
      user.delete(other).expect(401);
      user.delete("/api/connections/username/guest").expect(401);

      user.delete("/api/connections/username/" + label).expect(204);
      eventually().until(() -> !own.isOpen());
      assertUndisturbed();
    } finally {
      api.delete("/api/vhosts/" + label).expect(204);
      api.delete("/api/users/" + label).expect(204);
    }
  }

  @Test
  void aClosedConnectionIsToldWhyAndItsNeighbourStays(Api api) throws Exception {
    Connection doomed = labelled();
    String name = find(api).getName();

    api.client().closeConnection(name, "moving house");

    eventually().until(() -> !doomed.isOpen());
    AMQP.Connection.Close close = (AMQP.Connection.Close) doomed.getCloseReason().getReason();
    assertThat(close.getReplyCode()).isEqualTo(320);
    assertThat(close.getReplyText()).isEqualTo("CONNECTION_FORCED - moving house");
    eventually(() -> api.get("/api/connections/" + encode(name)).expect(404));
    assertUndisturbed();
  }
}
