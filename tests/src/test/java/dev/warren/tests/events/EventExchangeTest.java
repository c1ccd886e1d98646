package dev.warren.tests.events;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.DefinedBroker;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Subscriber;
import dev.warren.tests.harness.WarrenOnly;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node whose settings ask for events, the log and every interceptor. */
@WarrenOnly
class EventExchangeTest {
  private static final String EVENTS = "amq.rabbitmq.event";
  private static final String ACTOR = "user_who_performed_action";

  @RegisterExtension
  static final DefinedBroker BROKER =
      new DefinedBroker(
          """
      {'vhosts': [{'name': '/'}, {'name': 'ops'}],
       'users': [{'name': 'admin', 'password_hash': '%1$s', 'tags': 'administrator'},
                 {'name': 'app', 'password_hash': '%1$s', 'tags': ''}],
       'permissions': [
         {'user': 'admin', 'vhost': '/', 'configure': '.*', 'write': '.*', 'read': '.*'},
         {'user': 'app', 'vhost': '/', 'configure': '.*', 'write': '.*', 'read': '.*'},
         {'user': 'app', 'vhost': 'ops', 'configure': '.*', 'write': '.*', 'read': '.*'}],
       'queues': [{'name': 'imported', 'vhost': 'ops', 'durable': true}],
       'bindings': [{'source': 'amq.rabbitmq.event', 'vhost': 'ops', 'destination': 'imported',
                     'destination_type': 'queue', 'routing_key': 'user.authentication.success'}]}
      """
              .formatted("c2FsdCG67ZSbcWxJy/fY/nlBLx3BBHRWUKMgga4L4Llnrrfz"),
          "event_exchange.vhost = ops",
          "log.exchange = true",
          "log.exchange.formatter = json",
          "message_interceptors.incoming.set_header_timestamp.overwrite = false",
          "message_interceptors.incoming.set_header_routing_node.overwrite = true",
          "message_interceptors.outgoing.timestamp.enabled = true");

  private final Api api = BROKER.warren().api().as("admin", "pw");

  private static Subscriber events(String... keys) throws Exception {
    return new Subscriber(BROKER.connect("app", "ops"), EVENTS, keys);
  }

  @Test
  void declarationsAreAnnouncedOnceWithTheirUserAndSoIsWhatGoesWithThem() throws Exception {
    Channel channel = BROKER.connect("app", "/").createChannel();
    Subscriber events = events("queue.*", "exchange.*", "binding.deleted");
    channel.exchangeDeclare("x", "topic", true, true, null);
    for (int twice = 0; twice < 2; twice++) {
      channel.queueDeclare("q", true, false, false, Map.of("x-max-length", 5));
    }
    channel.queueBind("q", "x", "k");
    channel.queueDelete("q");

    assertThat(events.next().headers())
        .contains(entry("name", "x"), entry("type", "topic"), entry("auto_delete", true));
    Subscriber.Heard created = events.next();
    assertThat(created.key()).isEqualTo("queue.created");
    assertThat(created.delivery().getProperties().getDeliveryMode()).isEqualTo(2);
    assertThat(created.headers())
        .containsKey("timestamp_in_ms")
        .contains(
            entry("name", "q"),
            entry("vhost", "/"),
            entry("type", "rabbit_classic_queue"),
            entry(ACTOR, "app"),
            entry(
                "arguments",
                List.of(
                    "{<<\"x-max-length\">>,signedint,5}",
                    "{<<\"x-queue-type\">>,longstr,<<\"classic\">>}")));
    assertThat(events.next().headers())
        .contains(entry("source_name", "x"), entry("routing_key", "k"));
    assertThat(events.next().headers()).contains(entry("name", "q"), entry(ACTOR, "app"));
    assertThat(events.next().key()).isEqualTo("exchange.deleted");
  }

  @Test
  void aClientIsFollowedFromItsLoginToItsClose() throws Exception {
    Subscriber events =
        events("user.authentication.*", "connection.created", "channel.created", "consumer.*");
    Connection client = BROKER.connect("admin", "/");
    Channel channel = client.createChannel();
    String tag = Inbox.manualAck(channel, channel.queueDeclare().getQueue()).tag();

    assertThat(events.await("user.authentication.success"))
        .contains(entry("name", "admin"), entry("peer_host", "{127,0,0,1}"));
    Object pid = events.await("connection.created").get("pid");
    Map<String, Object> opened = events.await("channel.created");
    assertThat(opened).contains(entry("connection", pid), entry("number", 1L));
    assertThat(events.await("consumer.created"))
        .contains(
            entry("consumer_tag", tag),
            entry("channel", opened.get("pid")),
            entry("ack_required", true));

    Subscriber ends = events("consumer.deleted", "*.closed");
    client.close();
    assertThat(ends.await("consumer.deleted")).containsEntry("consumer_tag", tag);
    assertThat(ends.await("channel.closed")).containsEntry("pid", opened.get("pid"));
    assertThat(ends.await("connection.closed")).containsEntry("pid", pid);
  }

  @Test
  void administrationIsAnnouncedInOrder() throws Exception {
    Subscriber events =
        events(
            "vhost.#",
            "user.*",
            "user.password.*",
            "user.tags.*",
            "user.limits.*",
            "#.permission.*",
            "#.policy.*");
    String all = "{\"configure\":\"\",\"exchange\":\"x\",\"write\":\"\",\"read\":\"\"}";
    api.put("/api/vhosts/v", "{}");
    api.put("/api/vhosts/v", "{\"description\":\"new\"}");
    api.put("/api/vhost-limits/v/max-queues", "{\"value\":4}");
    api.put("/api/queues/v/q", "{}");
    api.put("/api/policies/v/p", "{\"pattern\":\"q\",\"definition\":{\"max-length\":3}}");
    api.delete("/api/policies/v/p");
    api.put(
        "/api/users/u",
        "{\"password_hash\":\"c2FsdCG67ZSbcWxJy/fY/nlBLx3BBHRWUKMgga4L4Llnrrfz\",\"tags\":\"\"}");
    api.put("/api/users/u", "{\"password_hash\":\"\",\"tags\":\"\"}");
    api.put("/api/user-limits/u/max-channels", "{\"value\":4}");
    api.put("/api/topic-permissions/v/u", all);
    api.delete("/api/users/u");
    api.delete("/api/vhosts/v");
    assertThat(String.join(" ", events.keysUpTo("vhost.deleted")))
        .isEqualTo(
            "vhost.created permission.created vhost.updated vhost.limits.set policy.set queue.policy.updated policy.cleared queue.policy.cleared"
                + " user.created user.tags.set user.password.cleared user.limits.set topic.permission.created topic.permission.deleted user.deleted permission.deleted vhost.deleted");
  }

  @Test
  void aShovelIsAnnouncedWithoutItsPassword() throws Exception {
    Subscriber events = events("parameter.*", "shovel.#");
    String path = "/api/parameters/shovel/%2F/s";
    api.put(
            path,
            """
        {"value": {"src-uri": "amqp://app:pw@127.0.0.1:%d", "src-queue": "a",
                   "dest-uri": "amqp://", "dest-queue": "b"}}
        """
                .formatted(BROKER.warren().port()))
        .expect(201);
    assertThat(events.await("parameter.set"))
        .contains(entry("component", "shovel"), entry(ACTOR, "admin"))
        .doesNotContainKey("value");
    assertThat(events.await("shovel.worker.status"))
        .contains(entry("name", "s"), entry("vhost", "/"));
    api.delete(path);
    assertThat(events.keysUpTo("shovel.worker.removed"))
        .containsOnlyOnce("parameter.cleared")
        .doesNotContain("parameter.set");
  }

  @Test
  void aRefusedLoginIsAnEventAndALineOfTheLog() throws Exception {
    Subscriber events = events("user.authentication.failure");
    Subscriber log = new Subscriber(BROKER.connect("app", "/"), "amq.rabbitmq.log", "warning");
    assertThatThrownBy(() -> BROKER.connect("nobody", "/")).hasMessageContaining("ACCESS_REFUSED");
    assertThat(events.next().headers())
        .contains(entry("name", "nobody"), entry("error", "invalid credentials"));
    Delivery line = log.next().delivery();
    assertThat(line.getProperties().getContentType()).isEqualTo("application/json");
    assertThat(text(line.getBody()))
        .contains("\"level\":\"warning\"", "login refused for user 'nobody'");
  }

  @Test
  void theAuditLogStaysOutOfTheLogExchange() throws Exception {
    Subscriber log = new Subscriber(BROKER.connect("app", "/"), "amq.rabbitmq.log", "#");
    api.put("/api/queues/%2F/audited", "{}").expect(201);
    eventually(() -> assertThat(BROKER.warren().output()).containsPattern("Audit: .*audited"));
    assertThatThrownBy(() -> BROKER.connect("last", "/")).hasMessageContaining("ACCESS_REFUSED");
    String line = "";
    while (!line.contains("user 'last'")) {
      line = text(log.next().delivery().getBody());
      assertThat(line).doesNotContain("Audit");
    }
  }

  @Test
  void anImportedBindingGetsEventsAndOtherVirtualHostsHaveNone() throws Exception {
    Channel channel = BROKER.connect("app", "ops").createChannel();
    assertThat(Inbox.autoAck(channel, "imported").next().getEnvelope().getExchange())
        .isEqualTo(EVENTS);
    assertThatThrownBy(() -> new Subscriber(BROKER.connect("admin", "/"), EVENTS, "#"))
        .hasStackTraceContaining("reply-code=404");
    assertThatThrownBy(() -> new Subscriber(BROKER.connect("app", "ops"), "amq.rabbitmq.log", "#"))
        .hasStackTraceContaining("reply-code=404");
  }

  @Test
  void interceptorsFillInOrOverwrite() throws Exception {
    Subscriber messages = new Subscriber(BROKER.connect("app", "/"), "amq.topic", "stamped");
    Channel channel = BROKER.connect("app", "/").createChannel();
    publish(channel, "amq.topic", "stamped", TRANSIENT, "bare");
    publish(
        channel,
        "amq.topic",
        "stamped",
        TRANSIENT
            .builder()
            .timestamp(Date.from(Instant.ofEpochSecond(1)))
            .headers(Map.of("timestamp_in_ms", 7, "x-routed-by", "me"))
            .build(),
        "own");
    Subscriber.Heard bare = messages.next();
    assertThat(bare.headers())
        .containsOnlyKeys("timestamp_in_ms", "x-routed-by", "x-opt-rabbitmq-sent-time");
    assertThat(bare.delivery().getProperties().getTimestamp())
        .hasTime(
            (Long) Objects.requireNonNull(bare.headers().get("timestamp_in_ms")) / 1_000 * 1_000);
    Subscriber.Heard own = messages.next();
    assertThat(own.headers())
        .contains(
            entry("timestamp_in_ms", 7), entry("x-routed-by", bare.headers().get("x-routed-by")));
    assertThat(own.delivery().getProperties().getTimestamp()).hasTime(1_000);
  }

  @Test
  void aConsumersTimeoutShowsWithItsQueueAndConnectionName() throws Exception {
    Subscriber events = events("consumer.timeout");
    ConnectionFactory factory = BROKER.warren().broker().factory();
    factory.setUsername("app");
    factory.setPassword("pw");
    try (Connection client = factory.newConnection("payroll")) {
      Channel channel = client.createChannel();
      channel.queueDeclare("slow", true, false, false, null);
      send(channel, "slow", "x");
      channel.basicConsume(
          "slow",
          false,
          "worker",
          false,
          false,
          Map.of("x-consumer-timeout", 1),
          new Inbox(channel));
      assertThat(events.next().headers())
          .contains(
              entry("queue", "slow"),
              entry("user_provided_name", "payroll"),
              entry("consumer_tag", "worker"),
              entry("timeout", 1L));
    }
    assertThat(api.read("/api/consumer-timeouts").at("/0/user_provided_name").asText())
        .isEqualTo("payroll");
    assertThat(api.read("/api/consumer-timeouts/ops")).isEmpty();
    assertThat(BROKER.warren().metrics().get("/metrics").text())
        .contains(
            "warren_queue_consumer_timeouts_total{connection=\"payroll\",queue=\"slow\",vhost=\"/\"} 1");
  }
}
