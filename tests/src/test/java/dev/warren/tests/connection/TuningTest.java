package dev.warren.tests.connection;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuningTest extends BrokerTest {
  @Test
  void proposesRabbitMqsDefaults() throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.greet();
      AMQP.Connection.Tune tune = raw.logIn();

      assertThat(tune.getChannelMax()).isEqualTo(2047);
      assertThat(tune.getFrameMax()).isEqualTo(131_072);
      assertThat(tune.getHeartbeat()).isEqualTo(60);
    }
  }

  /** RabbitMQ 4.2 only logs its 530 and hangs up. */
  @ParameterizedTest
  @CsvSource({"2047, 4095", "2047, 131073", "2048, 131072"})
  void endsAConnectionTunedOutOfRange(int channelMax, int frameMax) throws Exception {
    try (var raw = new RawClient(broker)) {
      raw.greet();
      raw.logIn();
      raw.tune(channelMax, frameMax, 0);

      assertThat(raw.awaitEnd().stream()).allMatch(refusal -> refusal.code() == 530);
    }
  }

  @Test
  void splitsBodiesToFitSmallFrames() throws Exception {
    assertFramesFit(8192);
  }

  /** RabbitMQ 3.x does too, and older clients ask for it. */
  @Test
  @WarrenOnly
  void goesDownToFramesOf4096Bytes() throws Exception {
    assertFramesFit(4096);
  }

  @Test
  void joinsBodiesSentInSmallFrames() throws Exception {
    String queue = queue();
    ConnectionFactory factory = broker.factory();
    factory.setRequestedFrameMax(8192);
    String body = "0123456789".repeat(30_000);

    send(connect(factory).createChannel(), queue, body);

    assertThat(drain(channel, queue)).containsExactly(body);
  }

  @Test
  void refusesMoreChannelsThanAgreed() throws Exception {
    try (var raw = RawClient.open(broker, 2, RawClient.FRAME_MAX, 0)) {
      raw.openChannel(2);
      raw.send(3, new AMQP.Channel.Open.Builder().build());

      assertThat(raw.readRefusal())
          .isEqualTo(
              Refusal.ofConnection(
                  530,
                  "NOT_ALLOWED - number of channels opened (2) has reached the negotiated channel_max (2)"));
    }
  }

  /** Tries again, since a busy machine can make either side miss beats that are a second apart. */
  @Test
  void dropsASilentClientAndKeepsOneThatBeats() {
    eventually().ignoreExceptions().untilAsserted(this::assertOnlyTheSilentClientIsDropped);
  }

  private void assertOnlyTheSilentClientIsDropped() throws Exception {
    ConnectionFactory factory = broker.factory();
    factory.setRequestedHeartbeat(1);
    Channel beating = connect(factory).createChannel();

    try (var silent = RawClient.open(broker, RawClient.CHANNEL_MAX, RawClient.FRAME_MAX, 1)) {
      assertThat(silent.readFrame().encode()).containsExactly(8, 0, 0, 0, 0, 0, 0, AMQP.FRAME_END);
      assertThat(silent.awaitEnd()).isEmpty();
    }

    assertThat(beating.exchangeDeclarePassive("amq.direct")).isNotNull();
  }

  /** A header frame cannot be split, and to cut the headers would lose the count of deaths. */
  @Test
  void sendsADeadLettersHeadersWholeEvenPastFrameMax() throws Exception {
    String dead = queue();
    String queue =
        queue(
            Map.of(
                "x-message-ttl",
                0,
                "x-dead-letter-exchange",
                "",
                "x-dead-letter-routing-key",
                dead));
    String filler = "h".repeat(8100);
    var properties = new AMQP.BasicProperties.Builder().headers(Map.of("a", filler)).build();
    channel.basicPublish("", queue, properties, new byte[] {'x'});

    try (var raw = RawClient.open(broker, RawClient.CHANNEL_MAX, 8192, 0)) {
      raw.send(1, new AMQP.Basic.Consume.Builder().queue(dead).noAck().build());
      raw.expect(AMQP.Basic.ConsumeOk.class);
      raw.expect(AMQP.Basic.Deliver.class);
      RawFrame header = raw.readFrame();
      assertThat(header.encode()).hasSizeGreaterThan(8192);
      assertThat(text(header.payload())).contains(filler, "x-death", queue);
      assertThat(text(raw.readFrame().payload())).isEqualTo("x");
    }
  }

  private void assertFramesFit(int frameMax) throws Exception {
    String queue = queue();
    String body = "0123456789".repeat(30_000);
    send(channel, queue, body);

    try (var raw = RawClient.open(broker, RawClient.CHANNEL_MAX, frameMax, 0)) {
      raw.send(1, new AMQP.Basic.Consume.Builder().queue(queue).noAck().build());
      raw.expect(AMQP.Basic.ConsumeOk.class);
      raw.expect(AMQP.Basic.Deliver.class);
      assertThat(raw.readFrame().type()).isEqualTo(AMQP.FRAME_HEADER);
      var received = new StringBuilder();
      while (received.length() < body.length()) {
        RawFrame frame = raw.readFrame();
        assertThat(frame.encode()).hasSizeLessThanOrEqualTo(frameMax);
        received.append(text(frame.payload()));
      }
      assertThat(received).hasToString(body);
    }
  }
}
