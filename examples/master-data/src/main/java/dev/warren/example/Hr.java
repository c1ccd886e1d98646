package dev.warren.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.util.Map;

/** The source. It publishes each record once, and knows nothing of sites or queues. */
final class Hr {
  private final Channel channel;

  Hr(Site site) throws Exception {
    channel = site.channel("hr");
    channel.confirmSelect();
  }

  void publish(String routingKey, Employee employee) throws Exception {
    Checks.check("Confirm of " + employee, true, offer(routingKey, employee));
  }

  /** Returns true once the record is safe on disk, or false if Warren refuses it. */
  boolean offer(String routingKey, Employee employee) throws Exception {
    System.out.printf("   hr sends to '%s': %s%n", routingKey, employee);
    var properties =
        MessageProperties.MINIMAL_PERSISTENT_BASIC
            .builder()
            .contentType("application/json")
            .headers(Map.of("id", employee.id()))
            .build();
    channel.basicPublish("hr", routingKey, properties, employee.json().getBytes(UTF_8));
    return channel.waitForConfirms(Checks.PATIENCE.toMillis());
  }
}
