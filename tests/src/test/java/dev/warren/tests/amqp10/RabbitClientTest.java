package dev.warren.tests.amqp10;

import static com.rabbitmq.client.amqp.Publisher.Status.ACCEPTED;
import static com.rabbitmq.client.amqp.Publisher.Status.REJECTED;
import static com.rabbitmq.client.amqp.Publisher.Status.RELEASED;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.amqp.AmqpException;
import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.Consumer;
import com.rabbitmq.client.amqp.ConsumerBuilder;
import com.rabbitmq.client.amqp.Environment;
import com.rabbitmq.client.amqp.Management;
import com.rabbitmq.client.amqp.Message;
import com.rabbitmq.client.amqp.Publisher;
import com.rabbitmq.client.amqp.Requester;
import com.rabbitmq.client.amqp.Resource;
import com.rabbitmq.client.amqp.impl.AmqpEnvironmentBuilder;
import dev.warren.tests.harness.BrokerTest;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** RabbitMQ's Java client for AMQP 1.0, alone and together with the one for 0-9-1. */
class RabbitClientTest extends BrokerTest {
  private static final Environment CLIENTS = new AmqpEnvironmentBuilder().build();

  private record Received(Consumer.Context context, Message message) {
    String text() {
      return new String(message.body(), UTF_8);
    }
  }

  private final BlockingQueue<Received> inbox = new LinkedBlockingQueue<>();
  private Connection client;

  @BeforeEach
  void openClient() {
    client =
        CLIENTS
            .connectionBuilder()
            .uri(broker.uri().toString())
            .virtualHost(broker.vhost())
            .build();
  }

  @AfterEach
  void closeClient() {
    client.close();
  }

  @AfterAll
  static void closeClients() {
    CLIENTS.close();
  }

  @Test
  void declaresBindsPurgesAndDeletes() throws Exception {
    Management management = client.management();
    String exchange = exchangeName();
    String queue = queueName();
    management.exchange(exchange).type(Management.ExchangeType.HEADERS).declare();
    Management.QueueInfo made = management.queue(queue).maxLength(5).quorum().queue().declare();
    assertThat(made.type()).isEqualTo(Management.QueueType.QUORUM);
    assertThat(made.arguments()).containsEntry("x-max-length", 5L);
    management
        .binding()
        .sourceExchange(exchange)
        .destinationQueue(queue)
        .key("a b/é")
        .argument("colour", "red")
        .bind();
    Publisher publisher = client.publisherBuilder().exchange(exchange).build();
    assertThat(send(publisher, publisher.message().property("colour", "red"))).isEqualTo(ACCEPTED);
    assertThat(send(publisher, publisher.message().property("colour", "blue"))).isEqualTo(RELEASED);
    assertThat(management.queuePurge(queue).messageCount()).isOne();
    management
        .unbind()
        .sourceExchange(exchange)
        .destinationQueue(queue)
        .key("a b/é")
        .argument("colour", "red")
        .unbind();
    assertThat(send(publisher, publisher.message().property("colour", "red"))).isEqualTo(RELEASED);
    assertThatThrownBy(() -> management.queue(queue).maxLength(6).quorum().queue().declare())
        .hasMessageContaining("inequivalent arg");
    management.queueDelete(queue);
    assertThatThrownBy(() -> management.queueInfo(queue))
        .isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
  }

  @Test
  void deliversInOrderWellBeyondCreditAndWindow() throws Exception {
    String queue = queue();
    consumer(queue).initialCredits(50).build();
    Publisher publisher = publisher(queue);
    CompletableFuture<Void> published =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < 9_000; i++) {
                publisher.publish(publisher.message().messageId(i), outcome -> {});
              }
            });
    for (int i = 0; i < 9_000; i++) {
      Received next = next();
      assertThat(next.message.messageIdAsLong()).isEqualTo(i);
      next.context.accept();
    }
    published.join();
  }

  @Test
  void leavesInTheQueueWhatItsCreditDoesNotCover() throws Exception {
    String queue = queue();
    Publisher publisher = publisher(queue);
    for (int i = 0; i < 5; i++) {
      send(publisher, publisher.message());
    }
    Consumer consumer = consumer(queue).initialCredits(2).build();
    next();
    next();
    assertThat(channel.messageCount(queue)).isEqualTo(3);
    consumer.close();
    eventually(() -> assertThat(channel.messageCount(queue)).isEqualTo(5));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 40_000, 200_000, 5_000_000})
  void carriesABodyOfAnySize(int size) throws Exception {
    String queue = queue();
    byte[] body = new byte[size];
    new Random(size).nextBytes(body);
    Publisher publisher = publisher(queue);
    send(publisher, publisher.message(body).subject("first"));
    send(publisher, publisher.message(body));
    assertThat(channel.basicGet(queue, true).getBody()).isEqualTo(body);
    consumer(queue).build();
    assertThat(next().message.body()).isEqualTo(body);
  }

  @Test
  void rejectsWhatAFullQueueOrAMissingExchangeRefuses() throws Exception {
    String queue = queue(Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    Publisher relay = client.publisherBuilder().build();
    assertThat(send(relay, relay.message().toAddress().queue(queue).message())).isEqualTo(ACCEPTED);
    assertThat(send(relay, relay.message().toAddress().queue(queue).message())).isEqualTo(REJECTED);
    assertThat(send(relay, relay.message().toAddress().exchange(uniqueName()).message()))
        .isEqualTo(REJECTED);
    assertThat(send(relay, relay.message())).isEqualTo(REJECTED);
  }

  @Test
  void requeuesAndDeadLettersWithTheBareMessageKept() throws Exception {
    String dead = queue();
    String queue =
        queue(
            Map.of(
                "x-queue-type",
                "quorum",
                "x-dead-letter-exchange",
                "",
                "x-dead-letter-routing-key",
                dead));
    Publisher publisher = publisher(queue);
    send(publisher, publisher.message(new byte[] {1}).subject("kept").annotation("x-mine", 7));
    consumer(queue).build();
    consumer(dead).build();
    Received first = next();
    assertThat(first.message.firstAcquirer()).isTrue();
    first.context.requeue();
    Received second = next();
    assertThat(second.message.firstAcquirer()).isFalse();
    assertThat(second.message.deliveryCount()).isZero();
    assertThat(second.message.annotation("x-delivery-count")).isEqualTo(1L);
    second.context.requeue(
        Map.of(
            "x-tries",
            2,
            "x-array",
            new String[] {"a"},
            "x-list",
            List.of("a"),
            "x-map",
            Map.of("k", "v")));
    Received third = next();
    assertThat(third.message.annotation("x-tries")).isEqualTo(2);
    assertThat((String[]) third.message.annotation("x-array")).containsExactly("a");
    assertThat(third.message.annotation("x-list")).isEqualTo(List.of("a"));
    assertThat(third.message.annotation("x-map")).isEqualTo(Map.of("k", "v"));
    third.context.discard(Map.of("x-why", "broken"));
    Message letter = next().message;
    assertThat(letter.subject()).isEqualTo("kept");
    assertThat(letter.deliveryCount()).isOne();
    assertThat(letter.annotation("x-tries")).isEqualTo(2);
    assertThat((String[]) letter.annotation("x-array")).containsExactly("a");
    assertThat(letter.annotation("x-why")).isEqualTo("broken");
    assertThat(letter.annotation("x-mine")).isEqualTo(7);
    assertThat(letter.annotation("x-routing-key")).isEqualTo(dead);
    assertThat(letter.annotation("x-first-death-queue")).isEqualTo(queue);
    assertThat((Map<?, ?>[]) letter.annotation("x-opt-deaths")).hasSize(1);
  }

  @Test
  void aReleaseCountsTowardsTheDeliveryLimitAndEachDeathHasItsTime() throws Exception {
    String queue = queueName();
    String dead = queue(Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", queue));
    client
        .management()
        .queue(queue)
        .deadLetterExchange("")
        .deadLetterRoutingKey(dead)
        .type(Management.QueueType.QUORUM)
        .argument("x-delivery-limit", 0)
        .declare();
    consumer(queue).build();
    consumer(dead).build();
    long beforeMs = System.currentTimeMillis();
    channel.basicPublish("", queue, null, new byte[0]);
    next().context.requeue();
    Received letter = next();
    assertThat(letter.message.annotation("x-last-death-reason")).isEqualTo("delivery_limit");
    assertThat(letter.message.deliveryCount()).isZero();
    long firstMs = timeOfDeath(letter, "first-time");
    assertThat(firstMs).isGreaterThanOrEqualTo(beforeMs);
    eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(firstMs));

    letter.context.discard();
    next().context.requeue();
    Received again = next();
    assertThat(timeOfDeath(again, "first-time")).isEqualTo(firstMs);
    assertThat(timeOfDeath(again, "last-time")).isGreaterThan(firstMs);
  }

  private static long timeOfDeath(Received letter, String which) {
    Map<?, ?> latest = ((Map<?, ?>[]) letter.message.annotation("x-opt-deaths"))[0];
    return latest.entrySet().stream()
        .filter(field -> field.getKey().toString().equals(which))
        .mapToLong(field -> (Long) field.getValue())
        .sum();
  }

  @Test
  void refusesAnArgumentThatOnlyStreamsHave() {
    assertThatThrownBy(
            () -> client.management().queue(queueName()).argument("x-max-age", "1D").declare())
        .hasMessageContaining("invalid arg 'x-max-age'");
  }

  @Test
  void oneOutcomeAnnotatesManyDeliveries() throws Exception {
    String queue = queue();
    int count = 300;
    for (int i = 0; i < count; i++) {
      channel.basicPublish("", queue, null, new byte[0]);
    }
    consumer(queue).initialCredits(count).build();
    Consumer.Context first = next().context;
    Consumer.BatchContext batch = first.batch(count);
    batch.add(first);
    for (int i = 1; i < count; i++) {
      batch.add(next().context);
    }
    String note = "x".repeat(8_000);
    batch.requeue(Map.of("x-note", note));
    for (int i = 0; i < count; i++) {
      Received again = next();
      assertThat(again.message.annotation("x-note")).isEqualTo(note);
      again.context.accept();
    }
  }

  @Test
  void convertsBetweenTheProtocols() throws Exception {
    String queue = queue();
    UUID id = UUID.randomUUID();
    Publisher publisher = publisher(queue);
    send(
        publisher,
        publisher
            .message("hi".getBytes(UTF_8))
            .messageId(id)
            .groupId("app")
            .replyTo("/queues/a%20b")
            .creationTime(5_000)
            .property("n", 3)
            .annotation("x-a", "b"));
    GetResponse got = channel.basicGet(queue, true);
    AMQP.BasicProperties properties = got.getProps();
    assertThat(properties.getMessageId()).isEqualTo("urn:uuid:" + id);
    assertThat(properties.getAppId()).isEqualTo("app");
    assertThat(properties.getReplyTo()).isEqualTo("a b");
    assertThat(properties.getDeliveryMode()).isEqualTo(2);
    assertThat(properties.getHeaders()).containsOnlyKeys("n", "x-a");
    channel.basicPublish("", queue, properties, got.getBody());
    consumer(queue).build();
    Received back = next();
    assertThat(back.text()).isEqualTo("hi");
    assertThat(back.message.messageIdAsUuid()).isEqualTo(id);
    assertThat(back.message.replyTo()).isEqualTo("/queues/a%20b");
    assertThat(back.message.creationTime()).isEqualTo(5_000);
    assertThat(back.message.property("n")).isEqualTo(3);
    assertThat(back.message.annotation("x-a")).isEqualTo("b");
  }

  @Test
  void readsAStreamFromAnOffsetThroughFilters() throws Exception {
    String stream = queue(Map.of("x-queue-type", "stream"));
    Publisher publisher = publisher(stream);
    for (int i = 0; i < 12; i++) {
      send(publisher, publisher.message().subject(i % 5 == 0 ? "fifth" : "other").property("n", i));
    }
    consumer(stream).initialCredits(2).stream().offset(1).filter().subject("&p:fif").stream()
        .builder()
        .build();
    assertThat(List.of(nextOffset(), nextOffset())).containsExactly(5L, 10L);
    consumer(stream).stream()
        .offset(ConsumerBuilder.StreamOffsetSpecification.FIRST)
        .filter()
        .sql("n % 4 = 3 AND p.subject LIKE 'o%' AND n > 3")
        .stream()
        .builder()
        .build();
    assertThat(List.of(nextOffset(), nextOffset())).containsExactly(7L, 11L);
  }

  @Test
  void pausesAndResumes() throws Exception {
    String queue = queue();
    Consumer consumer = consumer(queue).build();
    consumer.pause();
    Publisher publisher = publisher(queue);
    send(publisher, publisher.message("later".getBytes(UTF_8)));
    assertThat(channel.messageCount(queue)).isOne();
    consumer.unpause();
    assertThat(next().text()).isEqualTo("later");
  }

  @Test
  void answersARequestByDirectReplyTo() throws Exception {
    String queue = queue();
    client
        .responderBuilder()
        .requestQueue(queue)
        .handler((context, request) -> context.message(new byte[] {(byte) (request.body()[0] + 1)}))
        .build();
    Requester requester =
        client.requesterBuilder().requestAddress().queue(queue).requester().build();
    assertThat(within(requester.publish(requester.message(new byte[] {41}))).body())
        .containsExactly(42);
  }

  @Test
  void refusesAMissingQueueAndEndsTheConsumerOfADeletedOne() throws Exception {
    assertThatThrownBy(() -> publisher(uniqueName()))
        .isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
    assertThatThrownBy(() -> consumer(uniqueName()).build())
        .isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
    String queue = queue();
    CompletableFuture<Throwable> ended = new CompletableFuture<>();
    consumer(queue)
        .listeners(
            change -> {
              if (change.currentState() == Resource.State.CLOSED) {
                ended.complete(change.failureCause());
              }
            })
        .build();
    channel.queueDelete(queue);
    assertThat(within(ended)).isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
  }

  @Test
  void logsInWithoutCredentials() {
    try (Connection anonymous =
        CLIENTS
            .connectionBuilder()
            .host(broker.uri().getHost())
            .port(broker.uri().getPort())
            .build()) {
      assertThat(anonymous.management().queue().exclusive(true).declare().exclusive()).isTrue();
    }
  }

  @Test
  void refusesAWrongPassword() {
    assertThatThrownBy(
            () ->
                CLIENTS
                    .connectionBuilder()
                    .host(broker.uri().getHost())
                    .port(broker.uri().getPort())
                    .username("guest")
                    .password("wrong")
                    .build())
        .isInstanceOf(AmqpException.AmqpSecurityException.class);
  }

  private Publisher publisher(String queue) {
    return client.publisherBuilder().queue(queue).build();
  }

  private ConsumerBuilder consumer(String queue) {
    return client
        .consumerBuilder()
        .queue(queue)
        .messageHandler((context, message) -> inbox.add(new Received(context, message)));
  }

  private Received next() throws InterruptedException {
    Received next = inbox.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    assertThat(next).as("the next delivery").isNotNull();
    return next;
  }

  private Object nextOffset() throws InterruptedException {
    Received next = next();
    next.context.accept();
    return next.message.annotation("x-stream-offset");
  }

  private static Publisher.Status send(Publisher publisher, Message message) throws Exception {
    CompletableFuture<Publisher.Status> outcome = new CompletableFuture<>();
    publisher.publish(message, context -> outcome.complete(context.status()));
    return within(outcome);
  }

  private static <T> T within(CompletableFuture<T> result) throws Exception {
    return result.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
  }
}
