package dev.warren.tests.access;

import static dev.warren.tests.access.Logins.HEALTH;
import static dev.warren.tests.access.Logins.assertDenied;
import static dev.warren.tests.access.Logins.assertRefused;
import static dev.warren.tests.access.Logins.connect;
import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WarrenOnly
class HttpBackendTest {
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile int status = 200;
  private HttpServer service;
  private WarrenProcess warren;

  @BeforeEach
  void start(WarrenProcess process) throws IOException {
    service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.createContext("/", this::answer);
    service.setExecutor(threads);
    service.start();
    warren =
        process.withSettings(
            "auth_backends.1 = internal",
            "auth_backends.2 = rabbit_auth_backend_http",
            "auth_http.http_method = post");
    for (String path : List.of("user", "vhost", "resource", "topic")) {
      warren.withSettings(
          "auth_http.%1$s_path = http://127.0.0.1:%2$d/%1$s"
              .formatted(path, service.getAddress().getPort()));
    }
    warren.start();
  }

  @AfterEach
  void stop() {
    released.complete(null);
    service.stop(0);
    threads.shutdown();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String question =
        exchange.getRequestURI()
            + " "
            + new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    asked.add(question);
    if (question.contains("=slow")) {
      released.join();
    }
    boolean allowed =
        question.startsWith("/user")
            ? question.endsWith("password=a%26b")
            : !question.contains("=closed");
    byte[] body = (allowed ? "allow management\n" : "deny").getBytes(UTF_8);
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  /** One node serves both, since its start takes longer than either. */
  @Test
  void theServiceDecides() throws Exception {
    aUserWithAnInternalUsersNameGetsNothingOfThatUser();
    asked.clear();
    asksOnceAndHoldsUpOnlyTheConnectionThatWaits();
  }

  private void asksOnceAndHoldsUpOnlyTheConnectionThatWaits() throws Exception {
    assertRefused(warren, "app", "wrong");
    try (Connection waiting = connect(warren, "app", "a&b");
        Connection other = connect(warren, "other", "a&b")) {
      Channel channel = waiting.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      channel.queueBind("q", "amq.topic", "#");
      channel.basicPublish("amq.topic", "large", null, new byte[1 << 20]);
      for (int i = 0; i < 100; i++) {
        channel.basicPublish(
            "amq.topic", i % 2 == 0 ? "slow" : "quick", null, new byte[] {(byte) i});
      }
      eventually().until(() -> asked.stream().anyMatch(question -> question.contains("=slow")));
      Channel reader = other.createChannel();
      eventually().until(() -> reader.messageCount("q") == 1);
      assertThat(reader.basicGet("q", true).getBody()).hasSize(1 << 20);
      released.complete(null);
      eventually().until(() -> reader.messageCount("q") == 100);
      for (int i = 0; i < 100; i++) {
        assertThat(reader.basicGet("q", true).getBody()).containsExactly(i);
      }
      assertThat(asked)
          .doesNotHaveDuplicates()
          .contains(
              "/vhost username=app&vhost=%2F&ip=127.0.0.1&tags=management",
              "/resource username=app&vhost=%2F&resource=queue&name=q&permission=configure&tags=management",
              "/topic username=app&vhost=%2F&resource=topic&name=amq.topic&permission=write&routing_key=slow&variable_map.username=app&variable_map.vhost=%2F&tags=management");

      Api app = warren.api().as("app", "a&b");
      app.post("/messaging/%2F/exchanges/amq.topic/messages?routing_key=rest", "1").expect(200);
      app.post("/messaging/%2F/exchanges/amq.topic/messages?routing_key=closed", "2").expect(403);
      app.put("/api/queues/%2F/moved", "{\"durable\":true}").expect(201);
      app.post("/api/queues/%2F/q/jobs", "{\"action\":\"move\",\"to\":\"moved\",\"all\":true}")
          .expect(202);
      eventually().until(() -> reader.messageCount("moved") == 1);
      assertThat(app.post("/messaging/%2F/queues/moved/consume?qos=0", "").expect(200).text())
          .isEqualTo("1");

      status = 414;
      assertRefused(warren, "app", "a&b");
      warren.api().get(HEALTH).expect(200);

      status = 500;
      assertRefused(warren, "app", "a&b");
      assertDenied(waiting, fresh -> fresh.queueDeclare("new", true, false, false, null));
      assertThat(warren.api().get(HEALTH).expect(503).text()).contains("status 500");
      channel.basicPublish("amq.topic", "quick", null, new byte[1]);
      eventually().until(() -> reader.messageCount("q") == 1);
    }
  }

  private void aUserWithAnInternalUsersNameGetsNothingOfThatUser() throws Exception {
    Api outsider = warren.api().as("guest", "a&b");
    try (Connection internal = warren.connect()) {
      Connection outside = connect(warren, "guest", "a&b");
      outsider.get("/api/users").expect(401);
      assertDenied(outside, channel -> channel.queueDeclare("closed", true, false, false, null));
      Channel forger = outside.createChannel();
      forger.basicPublish(
          "", "none", new AMQP.BasicProperties.Builder().userId("guest").build(), new byte[0]);
      eventually().until(() -> !forger.isOpen());

      Channel owner = internal.createChannel();
      owner.queueDeclare("s", true, false, false, Map.of("x-queue-type", "stream"));
      ChannelAction read =
          channel -> {
            channel.basicQos(1);
            channel.basicCancel(
                channel.basicConsume(
                    "s", false, Map.of("x-consumer-name", "mine"), new DefaultConsumer(channel)));
          };
      read.run(owner);
      assertDenied(outside, read);

      assertThat(outsider.get("/api/connections").json()).hasSize(1);
      outsider.delete("/api/connections/username/guest").expect(204);
      eventually().until(() -> !outside.isOpen());
      assertThat(owner.messageCount("s")).isZero();
    }
  }
}
