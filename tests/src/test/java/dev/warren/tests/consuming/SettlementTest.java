package dev.warren.tests.consuming;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.Refusal;
import java.util.ArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test begins with the messages 1 to 4 held by one channel, under those delivery tags. */
@ParameterizedClass
@EnumSource(QueueType.class)
class SettlementTest extends BrokerTest {
  @Parameter QueueType type;

  private String queue;
  private Channel holder;

  @BeforeEach
  void holdFour() throws Exception {
    queue = queue(type);
    send(channel, queue, "1", "2", "3", "4");
    holder = connect().createChannel();
    for (int held = 0; held < 4; held++) {
      holder.basicGet(queue, false);
    }
  }

  @Test
  void ackSettlesOne() throws Exception {
    holder.basicAck(2, false);
    holder.close();

    assertRedelivered("1", "3", "4");
  }

  @Test
  void ackMultipleSettlesUpToTheTag() throws Exception {
    holder.basicAck(2, false);
    holder.basicAck(3, true);
    holder.close();

    assertRedelivered("4");
  }

  @Test
  void ackMultipleOfZeroSettlesAll() throws Exception {
    holder.basicAck(0, true);
    holder.close();

    assertRedelivered();
  }

  @Test
  void rejectRequeuesOrDrops() throws Exception {
    holder.basicReject(1, false);
    holder.basicReject(3, true);
    assertRedelivered("3");

    holder.close();
    assertRedelivered("2", "4");
  }

  @Test
  void nackMultipleRequeuesOrDrops() throws Exception {
    holder.basicNack(1, true, false);
    holder.basicNack(3, true, true);
    assertRedelivered("2", "3");

    holder.close();
    assertRedelivered("4");
  }

  @Test
  void recoverRequeuesAll() throws Exception {
    holder.basicRecover(true);

    assertRedelivered("1", "2", "3", "4");
  }

  @Test
  void closingTheConnectionRequeuesAll() throws Exception {
    holder.getConnection().close();

    assertRedelivered("1", "2", "3", "4");
  }

  @Test
  void ackingTwiceClosesTheChannelAndRequeuesTheRest() throws Exception {
    holder.basicAck(2, false);

    assertThat(Refusal.provoke(holder, ch -> ch.basicAck(2, false)))
        .isEqualTo(Refusal.ofChannel(406, "PRECONDITION_FAILED - unknown delivery tag 2"));
    assertRedelivered("1", "3", "4");
  }

  @Test
  void ackMultipleBeyondTheLastTagSettlesNothing() throws Exception {
    assertThat(Refusal.provoke(holder, ch -> ch.basicAck(5, true)))
        .isEqualTo(Refusal.ofChannel(406, "PRECONDITION_FAILED - unknown delivery tag 5"));
    assertRedelivered("1", "2", "3", "4");
  }

  private void assertRedelivered(String... bodies) throws Exception {
    awaitReady(channel, queue, bodies.length);
    var received = new ArrayList<String>();
    for (GetResponse next; (next = channel.basicGet(queue, true)) != null; ) {
      assertThat(next.getEnvelope().isRedeliver()).isTrue();
      received.add(text(next.getBody()));
    }
    assertThat(received).containsExactly(bodies);
  }
}
