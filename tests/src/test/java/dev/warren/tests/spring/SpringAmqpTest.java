package dev.warren.tests.spring;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.spring.SpringApp.acked;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Proxy;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.AnonymousQueue;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.FanoutExchange;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.Exchange;
import org.springframework.amqp.rabbit.annotation.QueueBinding;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory.ConfirmType;
import org.springframework.amqp.rabbit.connection.ChannelListener;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.retry.RejectAndDontRequeueRecoverer;

/** Spring AMQP on one node. */
@SuppressWarnings("UnusedMethod") // Spring calls the listeners.
class SpringAmqpTest extends BrokerTest {
  private final List<String> heard = new CopyOnWriteArrayList<>();
  private SpringApp app;
  private String queue;

  @BeforeEach
  void prepare() {
    app = new SpringApp(broker);
    queue = queueName();
  }

  @AfterEach
  void stop() {
    app.close();
  }

  private void listen(Object listener) {
    app.bean("queue", queue).bean("listener", listener).start();
  }

  private void awaitHeard(String... bodies) {
    eventually(() -> assertThat(heard).containsExactly(bodies));
  }

  @Test
  void aListenerDeclaresItsTopologyAndHearsWhatMatches() {
    String exchange = exchangeName();
    app.bean("exchange", exchange);
    listen(
        new Object() {
          @RabbitListener(
              bindings =
                  @QueueBinding(
                      value = @org.springframework.amqp.rabbit.annotation.Queue("#{queue}"),
                      exchange = @Exchange(name = "#{exchange}", type = "topic"),
                      key = "order.*"))
          void on(String body) {
            heard.add(body);
          }
        });

    app.send(exchange, "order.placed", "first");
    app.send(exchange, "invoice.sent", "other");
    app.send(exchange, "order.paid", "second");

    awaitHeard("first", "second");
    assertThat(app.admin.getQueueInfo(queue).getConsumerCount()).isOne();
  }

  @Test
  void theAdminCountsPurgesAndDeletes() {
    app.declaring(QueueBuilder.durable(queue).quorum().deliveryLimit(3).ttl(60_000).build());
    app.start();
    app.send("", queue, "one");
    app.send("", queue, "two");

    eventually(() -> assertThat(app.admin.getQueueInfo(queue).getMessageCount()).isEqualTo(2));
    assertThat(app.admin.purgeQueue(queue)).isEqualTo(2);
    assertThat(app.admin.deleteQueue(queue)).isTrue();
    assertThat(app.admin.getQueueInfo(queue)).isNull();
  }

  @Test
  void aPublisherLearnsOfAcksNacksAndReturns() {
    app.declaring(
        QueueBuilder.durable(queue)
            .maxLength(1)
            .overflow(QueueBuilder.Overflow.rejectPublish)
            .build());
    // A nack's own reason is a race between two of Spring's threads.
    app.connections.addChannelListener(
        new ChannelListener() {
          @Override
          public void onCreate(Channel channel, boolean transactional) {}

          @Override
          public void onShutDown(ShutdownSignalException signal) {
            heard.add(signal.getMessage());
          }
        });
    app.start();

    CorrelationData taken = app.send("", queue, "fits");
    CorrelationData refused = app.send("", queue, "too many");
    CorrelationData returned = app.send("", uniqueName(), "no queue");
    CorrelationData failed = app.send(uniqueName(), "", "no exchange");

    assertThat(acked(taken)).isTrue();
    assertThat(taken.getReturned()).isNull();
    assertThat(acked(refused)).isFalse();
    assertThat(acked(returned)).isTrue();
    assertThat(returned.getReturned().getReplyText()).isEqualTo("NO_ROUTE");
    assertThat(acked(failed)).isFalse();
    eventually(() -> assertThat(heard).anyMatch(why -> why.contains("NOT_FOUND - no exchange")));
  }

  @Test
  void aMessageIsDeadLetteredOnceItsRetriesAreUsedUp() throws Exception {
    String dead = queue();
    app.declaring(
        QueueBuilder.durable(queue).deadLetterExchange("").deadLetterRoutingKey(dead).build());
    app.containers.setAdviceChain(
        RetryInterceptorBuilder.stateless()
            .maxRetries(2)
            .backOffOptions(1, 1, 1)
            .recoverer(new RejectAndDontRequeueRecoverer())
            .build());
    listen(
        new Object() {
          @RabbitListener(queues = "#{queue}")
          void on(String body) {
            heard.add(body);
            throw new IllegalStateException("cannot handle " + body);
          }
        });

    app.send("", queue, "bad");

    Message letter = app.template.receive(dead, PATIENCE.toMillis());
    assertThat(heard).containsExactly("bad", "bad", "bad");
    assertThat(letter.getMessageProperties().getXDeathHeader().get(0).get("queue"))
        .isEqualTo(queue);
    assertThat(letter.getMessageProperties().getRetryCount()).isOne();
  }

  /** Spring falls back to temporary queues in silence, so the test looks at the address. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRequestGetsItsReply(boolean direct) {
    app.template.setUseTemporaryReplyQueues(!direct);
    app.declaring(new Queue(queue));
    listen(
        new Object() {
          @RabbitListener(queues = "#{queue}")
          String on(String body, Message request) {
            heard.add(request.getMessageProperties().getReplyTo());
            return body.toUpperCase(Locale.ROOT);
          }
        });

    assertThat(app.template.convertSendAndReceive(queue, "ping")).isEqualTo("PING");
    assertThat(app.template.convertSendAndReceive(queue, "pong")).isEqualTo("PONG");
    assertThat(heard.get(0)).startsWith(direct ? "amq.rabbitmq.reply-to." : "amq.gen-");
  }

  @Test
  void aFailedListenerRollsBackWhatItPublished() throws Exception {
    String out = queue();
    app.connections.setPublisherConfirmType(ConfirmType.NONE);
    app.template.setChannelTransacted(true);
    app.containers.setChannelTransacted(true);
    app.declaring(new Queue(queue));
    listen(
        new Object() {
          @RabbitListener(queues = "#{queue}")
          void on(Message message) {
            boolean again = message.getMessageProperties().isRedelivered();
            app.template.convertAndSend(out, again ? "committed" : "rolled back");
            if (!again) {
              throw new IllegalStateException("the first attempt fails");
            }
          }
        });

    app.template.convertAndSend(queue, "work");

    awaitReady(channel, out, 1);
    app.close();
    assertThat(Messages.drain(channel, out)).containsExactly("committed");
    assertThat(Messages.drain(channel, queue)).isEmpty();
  }

  @Test
  void aDirectContainerAcknowledgesInBatchesAndKeepsOrder() throws Exception {
    var container = new DirectMessageListenerContainer(app.connections);
    container.setQueueNames(queue);
    container.setPrefetchCount(10);
    container.setMessagesPerAck(5);
    container.setMessageListener(message -> heard.add(Messages.text(message.getBody())));
    app.declaring(new Queue(queue)).bean("container", container).start();
    String[] bodies = IntStream.range(0, 50).mapToObj(String::valueOf).toArray(String[]::new);

    Messages.send(channel, queue, bodies);

    awaitHeard(bodies);
  }

  @Test
  void aListenerDeclaresItsDeletedQueueAgain() throws Exception {
    app.declaring(new Queue(queue));
    listen(new Recorder());

    channel.queueDelete(queue);

    eventually(() -> assertThat(app.send("", queue, "back").getReturned()).isNull());
    awaitHeard("back");
  }

  @Test
  void anAnonymousQueueAndItsBindingReturnAfterACut() throws Exception {
    var events = new FanoutExchange(exchangeName());
    var anonymous = new AnonymousQueue();
    queue = anonymous.getName();
    try (var proxy = new Proxy(broker.factory().getPort())) {
      String address = ":" + broker.factory().getPort();
      app =
          new SpringApp(
              new Broker(URI.create(broker.uri().toString().replace(address, ":" + proxy.port()))));
      app.declaring(events, anonymous, BindingBuilder.bind(anonymous).to(events));
      listen(new Recorder());

      proxy.cut();

      eventually(
          () -> {
            Messages.publish(channel, events.getName(), "", Messages.TRANSIENT, "back");
            assertThat(heard).contains("back");
          });
      app.close();
    }
  }

  private final class Recorder {
    @RabbitListener(queues = "#{queue}")
    void on(Message message) {
      heard.add(Messages.text(message.getBody()));
    }
  }
}
