package dev.warren.tests.framing;

import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FrameOrderTest extends BrokerTest {
  static Stream<Arguments> outOfOrder() throws IOException {
    RawFrame begin = RawFrame.method(1, new AMQP.Basic.Publish.Builder().build());
    RawFrame method = RawFrame.method(1, new AMQP.Basic.Qos.Builder().build());
    RawFrame header = RawFrame.header(1, 5);
    RawFrame queueHeader = RawFrame.ofHex(AMQP.FRAME_HEADER, 1, "0032 0000 0000000000000000 0000");
    RawFrame body = RawFrame.body(1, bytes("x"));
    String noMethod = "method frame, got non method frame";
    String noHeader = "content header for class 60, got non content header frame";
    String noBody = "content body, got non content body frame";
    return Stream.of(
        arguments(List.of(header), noMethod),
        arguments(List.of(body), noMethod),
        arguments(List.of(begin, method), noHeader),
        arguments(List.of(begin, body), noHeader),
        arguments(List.of(begin, queueHeader), "content header for class 60, got one for class 50"),
        arguments(List.of(begin, header, header), noBody),
        arguments(List.of(begin, header, body, method), noBody));
  }

  @ParameterizedTest
  @MethodSource("outOfOrder")
  void framesOutOfOrderCloseTheConnection(List<RawFrame> frames, String expected) throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(frames.toArray(RawFrame[]::new));

      assertThat(raw.readRefusal())
          .isEqualTo(
              Refusal.ofConnection(505, "UNEXPECTED_FRAME - expected " + expected + " instead"));
    }
  }

  /** RabbitMQ goes on waiting for the rest. */
  @Test
  @WarrenOnly
  void aBodyLongerThanAnnouncedClosesTheConnection() throws Exception {
    String queue = queue();
    try (var raw = RawClient.open(broker)) {
      raw.beginPublish(1, queue);
      raw.send(RawFrame.header(1, 1), RawFrame.body(1, bytes("xyz")));

      assertThat(raw.readRefusal().code()).isIn(501, 505);
    }
    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void channelsAndHeartbeatsMayInterleaveWithContent() throws Exception {
    String queue = queue();
    try (var raw = RawClient.open(broker)) {
      raw.openChannel(2);
      raw.beginPublish(1, queue);
      raw.beginPublish(2, queue);
      raw.send(
          RawFrame.header(1, 4),
          RawFrame.header(2, 4),
          RawFrame.body(1, bytes("ab")),
          RawFrame.ofHex(AMQP.FRAME_HEARTBEAT, 0, ""),
          RawFrame.body(2, bytes("wx")),
          RawFrame.body(1, bytes("cd")),
          RawFrame.body(2, bytes("yz")));

      assertThat(Inbox.autoAck(channel, queue).nextBodies(2))
          .containsExactlyInAnyOrder("abcd", "wxyz");
    }
  }

  @Test
  void framesMayArriveByteByByte() throws Exception {
    String queue = queue();
    Method begin = new AMQP.Basic.Publish.Builder().routingKey(queue).build();
    try (var raw = RawClient.open(broker)) {
      for (RawFrame frame :
          List.of(
              RawFrame.method(1, begin), RawFrame.header(1, 4), RawFrame.body(1, bytes("slow")))) {
        for (byte octet : frame.encode()) {
          raw.write(new byte[] {octet});
        }
      }

      assertThat(Inbox.autoAck(channel, queue).nextBodies(1)).containsExactly("slow");
    }
  }

  /** Some clients forget that {@code frame_max} includes the eight bytes around the payload. */
  @Test
  void aPayloadOfFrameMaxIsTolerated() throws Exception {
    String queue = queue();
    byte[] body = randomBytes(RawClient.FRAME_MAX, 1);
    try (var raw = RawClient.open(broker)) {
      raw.beginPublish(1, queue);
      raw.send(RawFrame.header(1, body.length), RawFrame.body(1, body));

      assertThat(Inbox.autoAck(channel, queue).next().getBody()).isEqualTo(body);
    }
  }

  @Test
  void aMessageCutOffByADisconnectIsNotQueued() throws Exception {
    String queue = queue();
    String witness = uniqueName();
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Queue.Declare.Builder().queue(witness).exclusive().build());
      raw.expect(AMQP.Queue.DeclareOk.class);
      raw.beginPublish(1, queue);
      raw.send(RawFrame.header(1, 10), RawFrame.body(1, bytes("half")));
    }
    awaitNotFound(ch -> ch.queueDeclarePassive(witness));

    send(channel, queue, "whole");

    assertThat(drain(channel, queue)).containsExactly("whole");
  }
}
