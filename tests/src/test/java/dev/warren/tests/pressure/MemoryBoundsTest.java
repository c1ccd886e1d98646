package dev.warren.tests.pressure;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clients ask a small JVM to hold several times its memory, and another client is served. */
@WarrenOnly
class MemoryBoundsTest {
  private static final int BACKLOG = 6_000;

  private final Crowd crowd = new Crowd();
  private WarrenProcess warren;
  private Channel channel;

  @BeforeEach
  void start(WarrenProcess process) throws Exception {
    warren =
        process
            .withJavaOptions(
                "-Xmx64m -XX:MaxDirectMemorySize=64m -Dio.netty.leakDetection.level=paranoid")
            .start();
    channel = warren.connect().createChannel();
    channel.queueDeclare("crowded", true, false, false, null);
    channel.confirmSelect();
  }

  @AfterEach
  void nothingRanOutOrLeaked() throws Exception {
    crowd.close();
    assertThat(warren.terminate()).isZero();
    assertThat(warren.output()).doesNotContain("OutOf", "LEAK", "[error]");
  }

  @Test
  void aTransactionFullOfBlindCopyKeys() throws Exception {
    Channel hoarder = warren.connect().createChannel();
    hoarder.txSelect();
    Map<String, Object> headers = Map.of("BCC", Collections.nCopies(400, "k".repeat(250)));
    var properties = new AMQP.BasicProperties.Builder().headers(headers).build();

    Refusal refusal =
        Refusal.provoke(
            hoarder,
            ch -> {
              for (int i = 0; i < 1_000; i++) {
                ch.basicPublish("", "crowded", properties, new byte[0]);
              }
            });

    assertThat(refusal.text()).startsWith("PRECONDITION_FAILED - transaction too large");
    assertThat(channel.messageCount("crowded")).isZero();
  }

  @Test
  void consumersThatStopReading() throws Exception {
    for (int i = 0; i < 40; i++) {
      RawClient client = crowd.add(RawClient.open(warren.broker()));
      client.send(1, new AMQP.Basic.Consume.Builder().queue("crowded").build());
      client.expect(AMQP.Basic.ConsumeOk.class);
    }
    publishBacklog();

    assertServes(1_000_000);
    crowd.close();
    awaitReady(channel, "crowded", BACKLOG);
  }

  @Test
  void clientsThatAskAndDoNotReadTheAnswers() throws Exception {
    publishBacklog();
    for (int i = 0; i < 20; i++) {
      RawClient client = crowd.add(RawClient.open(warren.broker()));
      for (int get = 0; get < BACKLOG / 20; get++) {
        client.send(1, new AMQP.Basic.Get.Builder().queue("crowded").build());
      }
    }
    var lastCount = new AtomicLong(BACKLOG);
    eventually()
        .alias("the answers stop")
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> channel.messageCount("crowded"), n -> lastCount.getAndSet(n) == n && n < BACKLOG);

    assertServes(1_000_000);
    crowd.close();
    awaitReady(channel, "crowded", BACKLOG);
  }

  @Test
  void connectionsThatNeverLogIn() throws Exception {
    byte[] mostOfAFrame = Arrays.copyOf(RawFrame.of(1, 0, new byte[8000]).encode(), 8000);
    RawClient oldest = crowd.add(new RawClient(warren.broker()));
    for (int i = 0; i < 500; i++) {
      RawClient client = crowd.add(new RawClient(warren.broker()));
      client.greet();
      client.write(mostOfAFrame);
    }

    assertThat(oldest.awaitEnd()).isEmpty();
    assertServes(1_000_000);
    assertThat(channel.messageCount("crowded")).as("an older client that logged in").isZero();
  }

  @ParameterizedTest(name = "{0} of {1} bytes")
  @CsvSource({"30, 12000000", "400, 250000"})
  void halfSentMessages(int senders, int size) throws Exception {
    List<CompletableFuture<Integer>> closes = new ArrayList<>();
    for (int i = 0; i < senders; i++) {
      closes.add(crowd.sendUnfinished(RawClient.open(warren.broker()), "crowded", size));
    }

    assertServes(100);
    eventually()
        .until(() -> closes.stream().anyMatch(code -> code.getNow(0) == AMQP.RESOURCE_ERROR));
    crowd.close();
    assertServes(12_000_000);
    assertThat(channel.messageCount("crowded")).isZero();
  }

  @Test
  void aMessageThatCanNeverFitIsRefusedAtItsHeader() throws Exception {
    RawClient client = crowd.add(RawClient.open(warren.broker()));
    client.beginPublish(1, "crowded");
    client.send(RawFrame.header(1, 100_000_000));

    assertThat(client.readRefusal())
        .isEqualTo(
            Refusal.ofChannel(
                406,
                "PRECONDITION_FAILED - message size 100000000 is larger than the 16777216 that"
                    + " this node's memory allows"));
  }

  /** Nearly three times the direct memory. */
  private void publishBacklog() throws Exception {
    byte[] body = new byte[30_000];
    for (int i = 0; i < BACKLOG; i++) {
      channel.basicPublish("", "crowded", null, body);
    }
    channel.waitForConfirmsOrDie(PATIENCE.toMillis());
  }

  private void assertServes(int bodySize) throws Exception {
    try (Connection connection = warren.connect()) {
      Channel fresh = connection.createChannel();
      String queue = fresh.queueDeclare().getQueue();
      byte[] body = randomBytes(bodySize, 1);
      fresh.confirmSelect();
      fresh.basicPublish("", queue, null, body);
      fresh.waitForConfirmsOrDie(PATIENCE.toMillis());
      assertThat(fresh.basicGet(queue, true).getBody()).isEqualTo(body);
    }
  }
}
