package dev.warren.tests.pressure;

import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.Subscriber;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import org.junit.jupiter.api.Test;

@WarrenOnly
class AlarmTest {
  @Test
  void blocksPublishersWhileConsumersGoOn(WarrenProcess warren) throws Exception {
    try (Connection before = warren.start().connect()) {
      Channel channel = before.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      send(channel, "q", "over HTTP", "a", "b");
      channel.queueDeclare("alarms", true, false, false, null);
      channel.queueBind("alarms", "amq.rabbitmq.event", "alarm.set");
    }
    warren.terminate();
    warren
        .withSettings("disk_free_limit.absolute = 900PB", "vm_memory_high_watermark.absolute = 1MB")
        .start();

    Connection publisher = warren.connect();
    var notices = new Notices(publisher);
    publisher.createChannel().basicPublish("", "q", null, bytes("held back"));
    notices.awaitBlocked("low on disk & memory");
    Api api = warren.api();
    assertThat(api.get("/api/health/checks/alarms").expect(503).json().findValuesAsText("resource"))
        .containsExactly("disk", "memory");
    eventually(
        () ->
            assertThat(api.read("/api/connections").findValuesAsText("state"))
                .containsExactly("blocked"));
    api.get("/api/aliveness-test/%2F").expect(503);
    Api.Reply refused = api.post("/messaging/%2F/queues/q/messages", "x").expect(503);
    assertThat(refused.reason()).contains("disk");
    assertThat(refused.header("retry-after")).isEqualTo("1");
    assertThat(api.post("/messaging/%2F/queues/q/consume?qos=0", "").text()).isEqualTo("over HTTP");

    try (Connection consumer = warren.connect()) {
      var consumerNotices = new Notices(consumer);
      Channel channel = consumer.createChannel();
      channel.basicQos(1);
      Inbox inbox = Inbox.manualAck(channel, "q");
      assertThat(inbox.nextBodies(1)).containsExactly("a");
      channel.basicAck(1, false);
      assertThat(inbox.nextBodies(1)).containsExactly("b");
      assertThat(channel.messageCount("q")).isZero();
      assertThat(consumerNotices.isBlocked()).isFalse();
      Inbox alarms = Inbox.autoAck(consumer.createChannel(), "alarms");
      assertThat(List.of(alarms.next(), alarms.next()))
          .map(event -> event.getProperties().getHeaders().get("source") + "")
          .containsExactly("disk", "memory");
    }
    assertThat(warren.terminate()).as("a stop with a publisher blocked").isZero();
  }

  @Test
  void aMemoryAlarmLiftsByItself(WarrenProcess warren) throws Exception {
    warren.withSettings("vm_memory_high_watermark.absolute = 100MB").start();
    try (Connection publisher = warren.connect();
        Connection watcher = warren.connect();
        var crowd = new Crowd()) {
      var notices = new Notices(publisher);
      Channel channel = publisher.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      channel.confirmSelect();
      var events = new Subscriber(watcher, "amq.rabbitmq.event", "alarm.*");
      var hoarderClosedWith =
          crowd.sendUnfinished(RawClient.open(warren.broker()), "q", 120_000_000);
      eventually(() -> assertThat(warren.output()).contains("Publishers are blocked"));

      channel.basicPublish("", "q", null, bytes("held back"));
      notices.awaitBlocked("low on memory");
      assertThat(events.await("alarm.set")).containsEntry("source", "memory").containsKey("node");

      assertThat(hoarderClosedWith).succeedsWithin(PATIENCE).isEqualTo(AMQP.RESOURCE_ERROR);
      notices.awaitUnblocked();
      assertThat(events.await("alarm.cleared")).containsEntry("source", "memory");
      channel.waitForConfirmsOrDie(PATIENCE.toMillis());
      assertThat(drain(channel, "q")).containsExactly("held back");
    }
  }
}
