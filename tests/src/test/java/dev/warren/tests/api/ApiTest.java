package dev.warren.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.http.client.Client;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.SharedBroker;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A test with a virtual host of its own in the shared broker, where guest may do anything. */
@ExtendWith(SharedBroker.class)
abstract class ApiTest {
  /** Awkward on purpose, except for RabbitMQ, which fails on that. */
  final String vhost = unique() + (SharedBroker.isWarren() ? "/ü +%" : "");

  /** As it stands in a path. */
  final String v = Api.encode(vhost);

  private final List<String> users = new ArrayList<>();
  private Broker broker;
  Api api;
  Client client;

  @BeforeEach
  final void makeVhost(Api shared, Broker sharedBroker) {
    api = shared;
    broker = sharedBroker;
    client = api.client();
    api.put("/api/vhosts/" + v, "").expect(201);
  }

  @AfterEach
  final void cleanUp() {
    api.delete("/api/vhosts/" + v).expect(204);
    client.deleteUsers(users);
  }

  static String unique() {
    return "test-%016x".formatted(UUID.randomUUID().getLeastSignificantBits());
  }

  /** JSON that is written with single quotes. */
  static String json(String template, Object... values) {
    return template.replace('\'', '"').formatted(values);
  }

  static List<String> column(JsonNode list, String field) {
    return list.valueStream().map(item -> item.path(field).asText()).toList();
  }

  /** A name for a user who is deleted after the test. */
  final String userName() {
    String name = unique();
    users.add(name);
    return name;
  }

  /**
   * A new user without permissions. Its password, {@code pw}, has a hash that is quick to check.
   */
  final Api user(String tags) throws NoSuchAlgorithmException {
    byte[] salted = Arrays.copyOf("salt".getBytes(UTF_8), 36);
    System.arraycopy(
        MessageDigest.getInstance("SHA-256").digest("saltpw".getBytes(UTF_8)), 0, salted, 4, 32);
    String name = userName();
    api.put(
            "/api/users/" + name,
            json(
                "{'password_hash':'%s','tags':'%s'}",
                Base64.getEncoder().encodeToString(salted), tags))
        .expect(201);
    return api.as(name, "pw");
  }

  /** A new user whose three permissions in the test's virtual host are this pattern. */
  final Api user(String tags, String pattern) throws NoSuchAlgorithmException {
    Api user = user(tags);
    permit(user, pattern, pattern, pattern);
    return user;
  }

  final void permit(Api user, String configure, String write, String read) {
    int status =
        api.put(
                "/api/permissions/" + v + "/" + user.user(),
                json("{'configure':'%s','write':'%s','read':'%s'}", configure, write, read))
            .status();
    assertThat(status).isIn(201, 204);
  }

  final Connection connect(Api user) throws Exception {
    ConnectionFactory factory = broker.factory();
    factory.setUsername(user.user());
    factory.setPassword(user.password());
    factory.setVirtualHost(vhost);
    return factory.newConnection();
  }
}
