package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.ConnectionMethod;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PublishGateTest extends ServerFixture {
  private static final String CAPABILITY = "connection.blocked";

  private volatile String alarm;
  private Runnable onAlarmChange;

  @Override
  protected NodeRuntime runtime(NodeResources resources) throws IOException {
    NodeRuntime node = super.runtime(resources);
    onAlarmChange = resources.onBlockReasonChange();
    return EmbeddedSocket.proxy(
        NodeRuntime.class,
        (runtime, method, arguments) ->
            method.getName().equals("blockReason") ? alarm : method.invoke(node, arguments));
  }

  private void setAlarm(String reason) {
    alarm = reason;
    onAlarmChange.run();
  }

  @Test
  void anAlarmHoldsAPublishAndAllBehindItUntilItClears() throws Exception {
    TestClient client = connected(CAPABILITY);
    setAlarm("low on disk");
    assertThat(client.getAll(1, "q")).as("a consumer goes on").isEmpty();
    assertThat(client.connection.info().state()).isEqualTo("blocking");

    client.send(message(1, "held"));
    client.send(2, new ChannelMethod.Open());
    assertThat(client.takeUnread())
        .containsExactly(Frame.of(0, new ConnectionMethod.Blocked("low on disk")));
    assertThat(client.connection.info().state()).isEqualTo("blocked");
    assertThat(connected().getAll(1, "q")).isEmpty();

    setAlarm(null);
    client.expect(2, ChannelMethod.OpenOk.class);
    client.expect(0, ConnectionMethod.Unblocked.class);
    assertThat(client.getAll(1, "q")).containsExactly("held");
    assertThat(client.connection.info().state()).isEqualTo("running");
  }

  @Test
  void aClientWithoutTheCapabilityIsBlockedSilently() throws Exception {
    TestClient client = connected();
    setAlarm("low on memory");
    client.send(message(1, "held"));
    assertThat(client.takeUnread()).isEmpty();
    assertThat(client.connection.info().state()).isEqualTo("blocked");

    setAlarm(null);
    assertThat(client.getAll(1, "q")).containsExactly("held");
  }

  @Test
  void aBlockedConnectionIsNoLongerReadAndIsExcusedItsHeartbeats() throws Exception {
    TestClient client = accept();
    client.logIn();
    client.open(new ConnectionMethod.TuneOk(0, TestClient.FRAME_MAX, 1));
    client.openChannel(1);
    setAlarm("low on disk");
    String body = "x".repeat(3000);
    client.send(message(1, body));
    assertThat(client.socket.config().isAutoRead()).isTrue();
    client.send(message(1, body));
    assertThat(client.socket.config().isAutoRead()).isFalse();

    client.socket.pass(Duration.ofSeconds(30));
    assertThat(client.takeUnread()).containsOnly(Frame.HEARTBEAT);

    setAlarm(null);
    assertThat(client.getAll(1, "q")).containsExactly(body, body);
    assertThat(client.socket.config().isAutoRead()).isTrue();
  }

  @Test
  void aBlockedClientThatHangsUpIsReleasedAndItsPublishDropped() throws Exception {
    TestClient client = connected();
    setAlarm("low on disk");
    client.send(message(1, "dropped"));
    client.hangUp();

    setAlarm(null);
    assertThat(connected().getAll(1, "q")).isEmpty();
  }
}
