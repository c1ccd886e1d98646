package dev.warren.tests.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbitmq.client.RabbitAmqpAdmin;
import org.springframework.amqp.rabbitmq.client.RabbitAmqpTemplate;
import org.springframework.amqp.rabbitmq.client.SingleAmqpConnectionFactory;
import org.springframework.amqp.rabbitmq.client.listener.RabbitAmqpListenerContainer;

/** Spring AMQP's module for AMQP 1.0, which is built on RabbitMQ's client for that protocol. */
class SpringAmqp10Test extends BrokerTest {
  private Environment environment;
  private SingleAmqpConnectionFactory factory;
  private RabbitAmqpAdmin admin;
  private RabbitAmqpTemplate template;

  @BeforeEach
  void connectSpring() {
    environment = new AmqpEnvironmentBuilder().build();
    factory = new SingleAmqpConnectionFactory(environment).setUri(broker.uri().toString());
    admin = new RabbitAmqpAdmin(factory);
    template = new RabbitAmqpTemplate(factory);
  }

  @AfterEach
  void disconnectSpring() {
    template.destroy();
    factory.destroy();
    environment.close();
  }

  @Test
  void aListenerGetsWhatIsRoutedToItAndItsRejectsAreDeadLettered() throws Exception {
    String dead = queue();
    TopicExchange exchange = new TopicExchange(exchangeName());
    Queue work =
        QueueBuilder.durable(queueName())
            .quorum()
            .deadLetterExchange("")
            .deadLetterRoutingKey(dead)
            .build();
    admin.declareExchange(exchange);
    admin.declareQueue(work);
    admin.declareBinding(BindingBuilder.bind(work).to(exchange).with("hr.*"));
    List<String> handled = new CopyOnWriteArrayList<>();
    var container = new RabbitAmqpListenerContainer(factory);
    container.setQueueNames(work.getName());
    container.setupMessageListener(
        message -> {
          String body = Messages.text(message.getBody());
          if (body.equals("bad")) {
            throw new AmqpRejectAndDontRequeueException(body);
          }
          handled.add(body);
        });
    container.afterPropertiesSet();
    container.start();
    try {
      template.convertAndSend(exchange.getName(), "hr.hired", "good").join();
      template.convertAndSend(exchange.getName(), "hr.left", "bad").join();

      assertThat(Inbox.autoAck(channel, dead).nextBodies(1)).containsExactly("bad");
      assertThat(handled).containsExactly("good");
    } finally {
      container.destroy();
    }
  }

  @Test
  void aRequestGetsItsReply() throws Exception {
    String requests = queue();

    CompletableFuture<String> reply = template.convertSendAndReceive(requests, "ping");
    template.<String, String>receiveAndReply(requests, request -> request + " pong").join();

    assertThat(reply.join()).isEqualTo("ping pong");
  }
}
