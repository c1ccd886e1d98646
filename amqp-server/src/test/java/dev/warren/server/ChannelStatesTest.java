package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.Method;
import dev.warren.codec.ReplyCode;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChannelStatesTest extends ServerFixture {
  private static final Method CLOSE = new ChannelMethod.Close(200, "", 0, 0);
  private static final Method QOS = new BasicMethod.Qos(0, 1, false);
  private static final Method GET_MISSING = new BasicMethod.Get("missing", true);

  @Test
  void closingAChannelRequeuesItsDeliveriesAndFreesItsNumber() throws Exception {
    TestClient client = connected();
    client.send(message(1, "held"));
    client.call(1, new BasicMethod.Get("q", false), BasicMethod.GetOk.class);
    client.expectContent();

    client.call(1, CLOSE, ChannelMethod.CloseOk.class);
    client.openChannel(1);

    BasicMethod.GetOk again =
        client.call(1, new BasicMethod.Get("q", true), BasicMethod.GetOk.class);
    assertThat(again.redelivered()).isTrue();
    assertThat(again.deliveryTag()).isEqualTo(1);
    assertThat(client.expectContent()).isEqualTo("held");
  }

  @Test
  void anErrorClosesOnlyItsChannelWhichIgnoresFramesUntilCloseOk() throws Exception {
    TestClient client = connected();
    client.openChannel(2);

    assertThat(client.call(1, GET_MISSING, ChannelMethod.Close.class))
        .isEqualTo(
            new ChannelMethod.Close(404, "NOT_FOUND - no queue 'missing' in vhost '/'", 60, 70));
    client.send(message(1, "ignored"));
    client.send(1, new ChannelMethod.Open());
    client.call(2, QOS, BasicMethod.QosOk.class);

    client.send(1, new ChannelMethod.CloseOk());
    client.openChannel(1);
    assertThat(client.getAll(1, "q")).isEmpty();
  }

  @Test
  void bothSidesMayCloseAChannelAtOnce() throws Exception {
    TestClient client = connected();
    client.send(Frame.of(1, GET_MISSING), Frame.of(1, CLOSE));
    client.expect(1, ChannelMethod.Close.class);
    client.expect(1, ChannelMethod.CloseOk.class);

    client.send(1, new ChannelMethod.CloseOk());
    client.send(1, new ChannelMethod.CloseOk());

    client.openChannel(1);
    assertThat(client.takeUnread()).isEmpty();
  }

  @Test
  void misusingAChannelNumberClosesTheConnection() throws Exception {
    TestClient unopened = connected();
    unopened.send(2, QOS);
    unopened.expectConnectionError(ReplyCode.CHANNEL_ERROR, "expected 'channel.open'");

    TestClient twice = connected();
    twice.send(1, new ChannelMethod.Open());
    twice.expectConnectionError(ReplyCode.CHANNEL_ERROR, "second 'channel.open' seen");

    TestClient tooMany = connected();
    tooMany.openChannel(2);
    tooMany.openChannel(3);
    tooMany.send(4, new ChannelMethod.Open());
    tooMany.expectConnectionError(ReplyCode.NOT_ALLOWED, "negotiated channel_max (3)");
  }

  @Test
  void aClosingConnectionServesNothingAndEndsAtCloseOkOrAfterASecond() throws Exception {
    TestClient polite = connected();
    polite.send(1, new ChannelMethod.Flow(false));
    polite.expectConnectionError(ReplyCode.NOT_IMPLEMENTED, "active=false");
    polite.send(1, QOS);
    assertThat(polite.takeUnread()).isEmpty();
    assertThat(polite.socket.isOpen()).isTrue();
    polite.send(0, new ConnectionMethod.CloseOk());
    assertThat(polite.socket.isOpen()).isFalse();

    TestClient silent = connected();
    silent.connection.shutDown();
    silent.expectConnectionError(ReplyCode.CONNECTION_FORCED, "shutdown");
    silent.socket.pass(Duration.ofSeconds(1));
    assertThat(silent.socket.isOpen()).isFalse();
  }
}
