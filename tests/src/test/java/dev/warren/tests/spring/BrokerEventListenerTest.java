package dev.warren.tests.spring;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.core.BrokerEvent;
import org.springframework.amqp.rabbit.core.BrokerEventListener;
import org.springframework.context.ApplicationListener;

/** RabbitMQ needs a plugin for it. */
@WarrenOnly
class BrokerEventListenerTest extends BrokerTest {
  @Test
  void springHearsOfAQueueFromItsCreationToItsDeletion() throws Exception {
    String name = queueName();
    List<BrokerEvent> heard = new CopyOnWriteArrayList<>();
    try (SpringApp app = new SpringApp(broker)) {
      BrokerEventListener listener =
          new BrokerEventListener(app.connections, "queue.#", "consumer.created");
      ApplicationListener<BrokerEvent> collector =
          new ApplicationListener<>() {
            @Override
            public void onApplicationEvent(BrokerEvent event) {
              if (event.getEventProperties().containsValue(name)) {
                heard.add(event);
              }
            }
          };
      app.bean("events", listener).bean("collector", collector).start();
      assertThat(listener.getBindingsFailedException()).isNull();

      channel.queueDeclare(name, true, false, false, null);
      Inbox.autoAck(channel, name);
      channel.queueDelete(name);
      eventually(
          () ->
              assertThat(heard)
                  .extracting(BrokerEvent::getEventType)
                  .containsExactly("queue.created", "consumer.created", "queue.deleted"));
      assertThat(heard.get(0).getEventProperties())
          .containsEntry("vhost", "/")
          .containsEntry("durable", true);
    }
  }
}
