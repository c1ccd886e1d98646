package dev.warren.tests.federation;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class FederatedQueuesTest extends FederationTest {
  private static String[] numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
  }

  private static void awaitConsumers(Site site, long count) {
    eventually(() -> assertThat(site.channel.consumerCount("q")).isEqualTo(count));
  }

  @Test
  void pullsOnlyWhileAConsumerIsIdle() throws Exception {
    up.declare("q", "k");
    up.publish("k", numbers(200));
    down.declare("q");
    down.upstream("up", up.uri(), "'prefetch-count':5");
    down.federate("^q$");
    down.awaitLinks("running");
    assertThat(up.channel.messageCount("q")).isEqualTo(200);

    down.channel.basicQos(1);
    Inbox inbox = Inbox.manualAck(down.channel, "q");
    Delivery first = inbox.next();
    awaitConsumers(up, 0);
    assertThat(up.channel.messageCount("q")).isGreaterThan(150);
    assertThat(first.getProperties().getHeaders().toString())
        .contains("x-original-exchange=x", "x-original-routing-key=k", "visit-count=1", "queue=q");

    Delivery last = first;
    for (int i = 1; i < 200; i++) {
      down.channel.basicAck(last.getEnvelope().getDeliveryTag(), false);
      last = inbox.next();
      assertThat(last.getBody()).asString().isEqualTo(Integer.toString(i));
    }
    awaitReady(up.channel, "q", 0);
  }

  @Test
  void consumersAtTheUpstreamComeFirst() throws Exception {
    down.declare("q");
    down.upstream("up", up.localUri());
    down.federate("^q$");
    Inbox far = Inbox.autoAck(down.channel, "q");
    down.awaitLinks("running");
    awaitConsumers(up, 1);
    Inbox near = Inbox.autoAck(up.channel, "q");
    send(up.channel, "q", numbers(20));
    assertThat(near.nextBodies(20)).containsExactly(numbers(20));

    up.channel.basicCancel(near.tag());
    send(up.channel, "q", "left over");
    assertThat(far.nextBodies(1)).containsExactly("left over");
  }

  @Test
  void mutualLinksFollowTheConsumer() throws Exception {
    up.upstream("other", down.localUri());
    down.upstream("other", up.localUri());
    for (Site site : List.of(up, down)) {
      site.declare("q");
      site.federate("^q$");
    }
    Inbox inbox = Inbox.autoAck(down.channel, "q");
    send(up.channel, "q", "there");
    assertThat(inbox.nextBodies(1)).containsExactly("there");
    down.channel.basicCancel(inbox.tag());
    awaitConsumers(up, 0);
    awaitConsumers(down, 0);

    send(down.channel, "q", "back");
    assertThat(Inbox.autoAck(up.channel, "q").nextBodies(1)).containsExactly("back");
  }
}
