package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.ConnectionMethod;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HeartbeatsTest extends ServerFixture {
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  private TestClient withHeartbeats() throws Exception {
    TestClient client = accept();
    client.logIn();
    client.open(new ConnectionMethod.TuneOk(0, 0, (int) INTERVAL.toSeconds()));
    return client;
  }

  @Test
  void sendsOneEachIntervalUnlessThereIsOtherOutput() throws Exception {
    TestClient client = withHeartbeats();
    for (int i = 0; i < 5; i++) {
      client.send(Frame.HEARTBEAT);
      client.socket.pass(INTERVAL);
      assertThat(client.takeUnread()).containsOnly(Frame.HEARTBEAT);
    }
    for (int channel = 1; channel <= 6; channel++) {
      client.openChannel(channel);
      client.socket.pass(INTERVAL.dividedBy(2));
      assertThat(client.takeUnread()).isEmpty();
    }
    assertThat(client.socket.isOpen()).isTrue();
  }

  @Test
  void closesAfterMoreThanTwoSilentIntervalsButOnlyIfTheyWereNegotiated() throws Exception {
    TestClient client = withHeartbeats();
    client.socket.pass(INTERVAL.multipliedBy(2));
    assertThat(client.socket.isOpen()).isTrue();
    client.socket.pass(INTERVAL.dividedBy(2));
    assertThat(client.socket.isOpen()).isFalse();

    TestClient without = connected();
    without.socket.pass(Duration.ofMinutes(5));
    assertThat(without.takeUnread()).isEmpty();
    assertThat(without.socket.isOpen()).isTrue();
  }
}
