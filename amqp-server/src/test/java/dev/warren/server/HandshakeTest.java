package dev.warren.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.ChannelMethod;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HandshakeTest extends ServerFixture {
  private static final String FAILURE_CLOSE = "authentication_failure_close";

  @Test
  void offersItsMechanismsAndLimitsAndTakesZeroForThoseLimits() throws Exception {
    TestClient client = accept();
    assertThat(client.start().mechanisms()).as("without TLS").isEqualTo("PLAIN AMQPLAIN");
    ByteBuf table = Unpooled.buffer();
    FieldTable.builder().put("LOGIN", "ann").put("PASSWORD", "secret").build().write(table);
    client.sendStartOk(
        "AMQPLAIN", Octets.copyOf(ByteBufUtil.getBytes(table.skipBytes(Integer.BYTES))));
    assertThat(client.expect(0, ConnectionMethod.Tune.class))
        .isEqualTo(new ConnectionMethod.Tune(10, 8192, 60));

    client.open(new ConnectionMethod.TuneOk(0, 0, 0));

    assertThat(client.connection.handshake.channelMax).isEqualTo(10);
    assertThat(client.connection.socket.output.frameMax).isEqualTo(8192);
  }

  @Test
  void answersAnotherProtocolWithItsOwnHeaderAndHangsUp() throws Exception {
    TestClient client = accept();
    client.send(Unpooled.copiedBuffer("GET / HTTP/1.1\r\n", UTF_8));

    ByteBuf answer = client.socket.readOutbound();
    assertThat(ByteBufUtil.hexDump(answer)).isEqualTo("414d515000000901");
    answer.release();
    assertThat(client.socket.isOpen()).isFalse();
  }

  @Test
  void refusesMethodsOutOfOrder() throws Exception {
    TestClient beforeLogin = accept();
    beforeLogin.start();
    beforeLogin.send(0, new ConnectionMethod.TuneOk(0, 0, 0));
    beforeLogin.expectConnectionError(ReplyCode.COMMAND_INVALID, "unexpected connection.tune_ok");

    TestClient beforeTuning = accept();
    beforeTuning.logIn();
    beforeTuning.send(0, new ConnectionMethod.Open("/"));
    beforeTuning.expectConnectionError(ReplyCode.COMMAND_INVALID, "unexpected connection.open");

    TestClient twice = accept();
    twice.logIn();
    twice.sendStartOk("PLAIN", Octets.of("\0ann\0secret"));
    twice.expectConnectionError(ReplyCode.COMMAND_INVALID, "unexpected connection.start_ok");

    TestClient beforeOpening = accept();
    beforeOpening.logIn();
    beforeOpening.send(1, new ChannelMethod.Open());
    beforeOpening.expectConnectionError(ReplyCode.UNEXPECTED_FRAME, "type 1");
  }

  @Test
  void refusesLimitsOutOfRange() throws Exception {
    var refused =
        Map.of(
            "frame_max = 4095 is lower than the minimum", new ConnectionMethod.TuneOk(10, 4095, 0),
            "frame_max = 8193 is higher than the maximum", new ConnectionMethod.TuneOk(10, 8193, 0),
            "channel_max = 11 is higher than the maximum",
                new ConnectionMethod.TuneOk(11, 8192, 0));
    for (var limits : refused.entrySet()) {
      TestClient client = accept();
      client.logIn();
      client.send(0, limits.getValue());
      client.expectConnectionError(ReplyCode.NOT_ALLOWED, limits.getKey());
    }
  }

  @Test
  void refusesBadCredentialsWithoutSayingWhy() throws Exception {
    addUser("local");
    for (String attempt :
        List.of("PLAIN \0ann\0wrong", "PLAIN ann", "AMQPLAIN no table", "PLAIN \0local\0secret")) {
      String[] parts = attempt.split(" ", 2);
      TestClient client = accept();
      client.start();
      client.sendStartOk(parts[0], Octets.of(parts[1]), FAILURE_CLOSE);
      client.expectConnectionError(
          ReplyCode.ACCESS_REFUSED,
          "mechanism " + parts[0] + ". For details see the broker logfile.");
    }

    TestClient withoutTls = accept();
    withoutTls.start();
    withoutTls.sendStartOk("EXTERNAL", Octets.EMPTY, FAILURE_CLOSE);
    withoutTls.expectConnectionError(
        ReplyCode.COMMAND_INVALID, "unknown authentication mechanism 'EXTERNAL'");

    TestClient withoutCapability = accept();
    withoutCapability.start();
    withoutCapability.sendStartOk("PLAIN", Octets.of("ann"));
    withoutCapability.awaitEnd();
    assertThat(withoutCapability.takeUnread()).isEmpty();
  }

  @Test
  void timesOutOnlyUntilTheConnectionIsOpen() throws Exception {
    TestClient silent = accept();
    TestClient stalled = accept();
    stalled.logIn();
    for (TestClient client : List.of(silent, stalled)) {
      client.socket.pass(HANDSHAKE_TIMEOUT.minusMillis(1));
      assertThat(client.socket.isOpen()).isTrue();
      client.socket.pass(Duration.ofMillis(1));
      assertThat(client.socket.isOpen()).isFalse();
    }

    TestClient open = connected();
    open.socket.pass(HANDSHAKE_TIMEOUT.multipliedBy(2));
    assertThat(open.socket.isOpen()).isTrue();
  }

  @Test
  void admitsNoMoreThanTheLimitUntilOneLeaves() throws Exception {
    TestClient first = connected();
    connected();
    TestClient third = accept();
    third.logIn();
    third.send(
        Frame.of(0, new ConnectionMethod.TuneOk(0, 0, 0)),
        Frame.of(0, new ConnectionMethod.Open("/")));
    third.expectConnectionError(
        ReplyCode.NOT_ALLOWED, "node connection limit (" + MAX_CONNECTIONS + ") is reached");

    first.hangUp();

    assertThat(connected().connection.info().state()).isEqualTo("running");
  }
}
