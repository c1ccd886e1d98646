package dev.warren.tests.spring;

import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.spring.SpringApp.acked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.AnonymousQueue;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.FanoutExchange;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.RabbitListener;

/** An application loses its own node, and with it the leader of one of its three work queues. */
@WarrenOnly
@SuppressWarnings("UnusedMethod") // Spring calls the listeners.
class SpringFailoverTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();
  private static final List<String> WORK = List.of("work-a", "work-b", "work-c");

  private final Set<Integer> done = ConcurrentHashMap.newKeySet();
  private final Set<String> events = ConcurrentHashMap.newKeySet();
  private final CountDownLatch killed = new CountDownLatch(1);

  private final class Listeners {
    /** Holds its deliveries unacknowledged until the node is gone. */
    @RabbitListener(queues = {"work-a", "work-b", "work-c"})
    void work(int number) throws InterruptedException {
      killed.await();
      done.add(number);
    }

    @RabbitListener(queues = "#{anonymous}")
    void event(String event) {
      events.add(event);
    }

    @RabbitListener(queues = "doubler")
    int twice(int number) {
      return 2 * number;
    }
  }

  @Test
  void listenersPublishersAndRequestsCarryOnThroughAnotherNode() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    var fanout = new FanoutExchange("events");
    var anonymous = new AnonymousQueue();
    try (var app =
        new SpringApp(cluster.nodes().stream().map(WarrenProcess::broker).toArray(Broker[]::new))) {
      app.declaring(
          new Queue("work-a"),
          new Queue("work-b"),
          QueueBuilder.durable("work-c").quorum().build(),
          new Queue("doubler"),
          fanout,
          anonymous,
          BindingBuilder.bind(anonymous).to(fanout));
      app.bean("anonymous", anonymous.getName()).bean("listeners", new Listeners()).start();
      assertThat(app.template.convertSendAndReceive("doubler", 1)).isEqualTo(2);
      IntStream.range(0, 30).forEach(number -> sendUntilConfirmed(app, number));

      cluster.node(1).kill();
      killed.countDown();
      IntStream.range(30, 60).forEach(number -> sendUntilConfirmed(app, number));

      eventually(
          () ->
              assertThat(done)
                  .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 60).boxed().toList()));
      assertThat(app.template.convertSendAndReceive("doubler", 21)).isEqualTo(42);
      eventually(
          () -> {
            app.send("events", "", "after");
            assertThat(events).containsExactly("after");
          });
    }
  }

  private static void sendUntilConfirmed(SpringApp app, int number) {
    eventually()
        .ignoreExceptionsInstanceOf(AmqpException.class)
        .until(() -> acked(app.send("", WORK.get(number % WORK.size()), number)));
  }
}
