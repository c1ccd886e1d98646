package dev.warren.tests.spring;

import static dev.warren.tests.harness.Waiting.PATIENCE;

import dev.warren.tests.harness.Broker;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.springframework.amqp.core.Declarable;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory.AddressShuffleMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory.ConfirmType;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** A Spring application with the beans that Spring Boot would give it. */
final class SpringApp implements AutoCloseable {
  // Spring logs a stack trace for each failed listener and lost connection, which tests provoke.
  private static final Logger SPRING_LOG = Logger.getLogger("org.springframework");

  static {
    SPRING_LOG.setLevel(Level.OFF);
  }

  final CachingConnectionFactory connections;
  final RabbitTemplate template;
  final RabbitAdmin admin;
  final SimpleRabbitListenerContainerFactory containers =
      new SimpleRabbitListenerContainerFactory();
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();

  @EnableRabbit
  static class Annotations {}

  /** Connects to the first of these nodes that answers. */
  SpringApp(Broker... nodes) {
    connections = new CachingConnectionFactory(nodes[0].factory());
    connections.setAddresses(
        Arrays.stream(nodes)
            .map(node -> node.factory().getHost() + ":" + node.factory().getPort())
            .collect(Collectors.joining(",")));
    connections.setAddressShuffleMode(AddressShuffleMode.NONE);
    connections.setPublisherConfirmType(ConfirmType.CORRELATED);
    connections.setPublisherReturns(true);
    template = new RabbitTemplate(connections);
    template.setMandatory(true);
    template.setReplyTimeout(PATIENCE.toMillis());
    admin = new RabbitAdmin(connections);
    containers.setConnectionFactory(connections);
    containers.setRecoveryInterval(100L);
    containers.setReceiveTimeout(50L);
    context.registerBean(Annotations.class);
    bean("connections", connections).bean("template", template).bean("admin", admin);
    bean("rabbitListenerContainerFactory", containers);
  }

  /** Annotations can name it as <code>#{name}</code>. */
  @SuppressWarnings("unchecked")
  <T> SpringApp bean(String name, T bean) {
    context.registerBean(name, (Class<T>) bean.getClass(), () -> bean);
    return this;
  }

  SpringApp declaring(Declarable... topology) {
    return bean("topology", new Declarables(topology));
  }

  void start() {
    context.refresh();
  }

  /** Publishes, and waits for the broker's answer. */
  CorrelationData send(String exchange, String key, Object payload) {
    var sent = new CorrelationData();
    template.convertAndSend(exchange, key, payload, sent);
    var unused = sent.getFuture().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    return sent;
  }

  static boolean acked(CorrelationData sent) {
    return sent.getFuture().join().ack();
  }

  @Override
  public void close() {
    context.close();
  }
}
