package dev.warren.tests.streams;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.streams.Streams.KEYED;
import static dev.warren.tests.streams.Streams.PLAIN;
import static dev.warren.tests.streams.Streams.ack;
import static dev.warren.tests.streams.Streams.offsetOf;
import static dev.warren.tests.streams.Streams.put;
import static dev.warren.tests.streams.Streams.read;
import static dev.warren.tests.streams.Streams.readFrom;
import static dev.warren.tests.streams.Streams.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Passes on RabbitMQ too, apart from what is marked. */
class StreamTest extends BrokerTest {
  private String filled(String... bodies) throws Exception {
    String stream = queue(PLAIN);
    send(channel, stream, bodies);
    return stream;
  }

  @Test
  void everyConsumerReadsFromItsOwnStartAndGoesOnLive() throws Exception {
    String stream = filled("a", "b", "c");
    Inbox first = readFrom(connection, stream, "first");
    Inbox second = readFrom(connection, stream, 1);
    Inbox negative = readFrom(connection, stream, -1);
    Inbox recent = readFrom(connection, stream, "1h");
    Inbox past = readFrom(connection, stream, Date.from(Instant.EPOCH));
    Inbox ahead = readFrom(connection, stream, 5);
    List<Inbox> live =
        List.of(
            readFrom(connection, stream, "next"),
            readFrom(connection, stream, 3),
            readFrom(connection, stream, Date.from(Instant.parse("2100-01-01T00:00:00Z"))),
            read(connection, stream, 1, Map.of()));
    send(channel, stream, "d");

    for (Inbox all : List.of(first, negative, recent, past)) {
      assertThat(all.nextBodies(4)).containsExactly("a", "b", "c", "d");
    }
    assertThat(offsetOf(second.next())).isEqualTo(1);
    for (Inbox inbox : live) {
      assertThat(inbox.nextBodies(1)).containsExactly("d");
    }
    assertThat(readFrom(connection, stream, "last").nextBodies(1)).containsExactly("d");
    send(channel, stream, "e", "f");
    assertThat(ahead.nextBodies(1)).containsExactly("f");
  }

  @Test
  void aRecordKeepsItsPropertiesAndGetsItsOwnOffset() throws Exception {
    String stream = queue(PLAIN);
    var rich =
        PERSISTENT.builder().contentType("text/plain").contentEncoding("none").messageId("m");
    publish(channel, "", stream, rich.build(), "no headers");
    publish(channel, "", stream, rich.headers(Map.of("n", 7)).build(), "some");
    publish(
        channel,
        "",
        stream,
        rich.headers(Map.of("n", 7, "x-stream-offset", 99)).expiration("0").build(),
        "large".repeat(200_000));

    Inbox inbox = readFrom(connection, stream, "first");
    for (long offset = 0; offset < 3; offset++) {
      Delivery record = inbox.next();
      assertThat(record.getProperties().getHeaders())
          .isEqualTo(
              offset == 0
                  ? Map.of("x-stream-offset", offset)
                  : Map.of("x-stream-offset", offset, "n", 7));
      assertThat(record.getProperties())
          .extracting("contentType", "contentEncoding", "messageId")
          .containsExactly("text/plain", "none", "m");
      assertThat(text(record.getBody()))
          .isEqualTo(List.of("no headers", "some", "large".repeat(200_000)).get((int) offset));
    }
  }

  @Test
  void anySettlementIsCredit() throws Exception {
    Inbox inbox = read(connection, filled("a", "b", "c"), 1, Map.of("x-stream-offset", 0));
    inbox.getChannel().basicNack(inbox.next().getEnvelope().getDeliveryTag(), false, true);
    inbox.getChannel().basicReject(inbox.next().getEnvelope().getDeliveryTag(), false);

    assertThat(inbox.nextBodies(1)).containsExactly("c");
  }

  @Test
  void aFilterPassesItsValuesAndIfAskedRecordsWithoutOne() throws Exception {
    String stream = filled("none");
    for (String value : List.of("a", "b", "c", "a")) {
      publish(
          channel,
          "",
          stream,
          PERSISTENT.builder().headers(Map.of("x-stream-filter-value", value)).build(),
          value);
    }
    Map<String, Object> onlyA = Map.of("x-stream-offset", 0, "x-stream-filter", "a");

    assertThat(read(connection, stream, 9, onlyA).nextBodies(2)).containsExactly("a", "a");
    assertThat(
            read(connection, stream, 9, with(onlyA, "x-stream-filter", List.of("b", "c")))
                .nextBodies(2))
        .containsExactly("b", "c");
    assertThat(
            read(connection, stream, 9, with(onlyA, "x-stream-match-unfiltered", true))
                .nextBodies(3))
        .containsExactly("none", "a", "a");
  }

  @Test
  void whatAStreamCannotDoIsRefused() throws Exception {
    String stream = filled();
    String the = theQueue(stream);
    String invalid = "PRECONDITION_FAILED - invalid arg '%s' for " + the;
    assertChannelError(
        406,
        "PRECONDITION_FAILED - consumer prefetch count is not set for stream " + the,
        ch -> Inbox.manualAck(ch, stream));
    assertConnectionError(
        540,
        "NOT_IMPLEMENTED - automatic acknowledgement not supported by stream " + the,
        ch -> {
          ch.basicQos(1);
          Inbox.autoAck(ch, stream);
        });
    assertConnectionError(
        540,
        "NOT_IMPLEMENTED - basic.get not supported by stream queues " + the,
        ch -> ch.basicGet(stream, false));
    assertConnectionError(
        540,
        "NOT_IMPLEMENTED - queue.purge not supported by stream queues " + the,
        ch -> ch.queuePurge(stream));
    assertChannelError(
        406,
        invalid.formatted("x-stream-offset") + ": {invalid_stream_offset_arg,{longstr,<<\"5x\">>}}",
        ch -> {
          ch.basicQos(1);
          ch.basicConsume(stream, false, Map.of("x-stream-offset", "5x"), new Inbox(ch));
        });
    channel.queueDelete(stream);
    assertChannelError(
        406,
        invalid.formatted("x-message-ttl") + " of queue type rabbit_stream_queue",
        ch -> ch.queueDeclare(stream, true, false, false, with(PLAIN, "x-message-ttl", 1)));
    assertChannelError(
        406,
        invalid.formatted("x-max-age") + ": invalid_max_age",
        ch -> ch.queueDeclare(stream, true, false, false, with(PLAIN, "x-max-age", "0s")));
  }

  @Test
  @WarrenOnly
  void retentionDropsTheOldestAndOffsetsGoOn() throws Exception {
    String bySize = queue(with(PLAIN, "x-max-length-bytes", 25_000));
    String byAge = queue(with(PLAIN, "x-max-age", "1s"));
    send(channel, byAge, "old");
    send(channel, bySize, Collections.nCopies(10, "x".repeat(10_000)).toArray(String[]::new));
    awaitReady(channel, bySize, 2);
    awaitReady(channel, byAge, 0);

    assertThat(offsetOf(readFrom(connection, bySize, 3).next())).isEqualTo(8);
    Inbox inbox = readFrom(connection, byAge, "first");
    send(channel, byAge, "new");
    assertThat(offsetOf(inbox.next())).isEqualTo(1);
  }

  @Test
  @WarrenOnly
  void aNamedConsumerResumesAtWhatItHasNotAcknowledged() throws Exception {
    String stream = filled("before");
    Map<String, Object> named = Map.of("x-consumer-name", "payroll");
    read(connection, stream, 9, named).getChannel().close();
    send(channel, stream, "a", "b", "c");

    Inbox first = read(connection, stream, 9, with(named, "x-stream-offset", "first"));
    Inbox standby = read(connection, stream, 9, named);
    Delivery a = first.next();
    assertThat(text(a.getBody())).isEqualTo("a");
    ack(first, a);
    Delivery b = first.next();
    ack(first, first.next());
    first.getChannel().basicNack(b.getEnvelope().getDeliveryTag(), false, true);
    assertThat(first.next())
        .extracting(again -> text(again.getBody()), again -> again.getEnvelope().isRedeliver())
        .containsExactly("b", true);
    assertThat(standby.unread()).isEmpty();
    first.getChannel().close();

    assertThat(standby.nextBodies(2)).containsExactly("b", "c");
  }

  @Test
  @WarrenOnly
  void aSnapshotHasTheNewestOfEachKeyAndGoesOnWithEveryChange() throws Exception {
    String stream = queue(with(KEYED, "x-max-length-bytes", 1));
    put(channel, stream, "1=a", "2=a", "3=a", "1=b", "3=", "4=a");
    Inbox inbox = read(connection, stream, 1, Map.of("x-stream-offset", "snapshot"));
    Delivery first = inbox.next();
    assertThat(text(first.getBody())).isEqualTo("2=a");
    // All of this is beyond retention long before the consumer comes to it.
    put(channel, stream, "2=", "5=a", "4=b");

    ack(inbox, first);
    var rest = new ArrayList<String>();
    while (rest.size() < 4) {
      Delivery next = inbox.next();
      rest.add(next.getProperties().getHeaders().get("id") + ":" + text(next.getBody()));
      ack(inbox, next);
    }
    assertThat(rest).containsExactly("1:1=b", "2:", "5:5=a", "4:4=b");
    awaitReady(channel, stream, 3);
  }
}
