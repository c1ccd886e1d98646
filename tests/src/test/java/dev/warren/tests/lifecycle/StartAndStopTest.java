package dev.warren.tests.lifecycle;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@WarrenOnly
class StartAndStopTest {
  @Test
  void saysWhereItListensAndClosesClientsOnSigterm(WarrenProcess warren) throws Exception {
    Connection connection = warren.start().connect();
    Channel channel = connection.createChannel();
    Inbox.manualAck(channel, channel.queueDeclare().getQueue());

    assertThat(warren.terminate()).isZero();

    assertThat(Refusal.await(connection))
        .isEqualTo(
            Refusal.ofConnection(
                320,
                "CONNECTION_FORCED - broker forced connection closure with reason 'shutdown'"));
    assertThat(warren.output()).contains("127.0.0.1:" + warren.port());
  }

  @Test
  void clientsThatNeverAnswerDoNotHoldUpTheStop(WarrenProcess warren) throws Exception {
    Broker broker = warren.start().broker();
    try (var neverLoggedIn = new RawClient(broker);
        var deaf = RawClient.open(broker)) {
      neverLoggedIn.greet();

      assertThat(warren.terminate()).isZero();

      assertThat(deaf.readRefusal().code()).isEqualTo(320);
    }
  }

  @Test
  void aPortInUseIsOneClearLine(WarrenProcess warren) throws Exception {
    try (var taken = new ServerSocket(warren.port(), 1, InetAddress.getLoopbackAddress())) {
      assertFailsInOneLine(warren, Integer.toString(taken.getLocalPort()));
    }
  }

  @Test
  void aLockedDataDirectoryIsOneClearLineAndHarmless(WarrenProcess first, WarrenProcess second)
      throws Exception {
    try (Connection connection = first.start().connect()) {
      Channel channel = connection.createChannel();
      QueueType.CLASSIC.declare(channel, "orders");
      send(channel, "orders", "before");

      assertFailsInOneLine(
          second.withDataDirectory(first.dataDirectory()), first.dataDirectory().toString());

      send(channel, "orders", "after");
      assertThat(drain(channel, "orders")).containsExactly("before", "after");
    }
  }

  @Test
  void javaOptionsReachTheJvm(WarrenProcess warren) throws Exception {
    warren.withJavaOptions("-Dfirst=1 -XX:+NoSuchOption").launch();

    assertThat(warren.awaitExit()).isNotZero();
    assertThat(warren.output()).contains("Unrecognized VM option 'NoSuchOption'");
  }

  private static void assertFailsInOneLine(WarrenProcess warren, String culprit)
      throws IOException {
    assertThat(warren.launch().awaitExit()).isNotZero();
    assertThat(warren.output()).doesNotContain("\tat ", "Exception");
    assertThat(warren.output().lines())
        .filteredOn(Pattern.compile("in use|locked").asPredicate())
        .singleElement()
        .asString()
        .contains(culprit);
  }
}
