package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.Publisher;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Messages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A publisher of numbered messages and a consumer, both over AMQP 1.0 on one queue. */
final class Amqp10Traffic implements AutoCloseable {
  private final Environment environment = new AmqpEnvironmentBuilder().build();
  private final Set<Integer> accepted = ConcurrentHashMap.newKeySet();
  private final List<Integer> received = Collections.synchronizedList(new ArrayList<>());
  private final Publisher publisher;
  private int sent;

  Amqp10Traffic(Broker publishing, Broker consuming, String queue) {
    publisher = connect(publishing).publisherBuilder().queue(queue).build();
    connect(consuming)
        .consumerBuilder()
        .queue(queue)
        .messageHandler(
            (context, message) -> {
              received.add(Integer.valueOf(Messages.text(message.body())));
              context.accept();
            })
        .build();
  }

  private Connection connect(Broker broker) {
    return environment
        .connectionBuilder()
        .uri(broker.uri().toString())
        .recovery()
        .activated(false)
        .connectionBuilder()
        .build();
  }

  /** Publishes without waiting for the outcomes. */
  void publish(int count) {
    for (int i = 0; i < count; i++) {
      int number = sent++;
      publisher.publish(
          publisher.message(Messages.bytes(Integer.toString(number))).durable(true),
          outcome -> {
            if (outcome.status() == Publisher.Status.ACCEPTED) {
              accepted.add(number);
            }
          });
    }
  }

  /** Waits until all that was published is accepted, and has arrived once and in order. */
  void awaitAll() {
    List<Integer> all = IntStream.range(0, sent).boxed().toList();
    eventually(() -> assertThat(accepted.size()).isEqualTo(sent));
    eventually(() -> assertThat(List.copyOf(received)).isEqualTo(all));
  }

  @Override
  public void close() {
    environment.close();
  }
}
