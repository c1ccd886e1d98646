package dev.warren.tests.federation;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Messages;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.UUID;

/** A virtual host that stands for one data centre. Its exchange {@code x} is a topic. */
final class Site {
  final String vhost = "site-" + UUID.randomUUID();
  final Broker broker;
  final Channel channel;
  private final Api api;
  private final Connection connection;

  Site(Api api, Broker shared) throws Exception {
    this.api = api;
    api.put("/api/vhosts/" + vhost, "").expect(201);
    broker = new Broker(URI.create(uri(shared.uri().getPort())));
    connection = broker.connect();
    channel = connection.createChannel();
    channel.exchangeDeclare("x", "topic", true);
  }

  String uri(int port) {
    return "amqp://guest:guest@127.0.0.1:" + port + "/" + vhost;
  }

  String uri() {
    return broker.uri().toString();
  }

  String localUri() {
    return "amqp:///" + vhost;
  }

  /** Takes JSON with single quotes, as do the methods below. */
  Api.Reply parameter(String component, String name, String value) {
    return api.put(
        "/api/parameters/" + component + "/" + vhost + "/" + name,
        ("{'value':" + value + "}").replace('\'', '"'));
  }

  void upstream(String name, String uri, String... keys) {
    String value = "{'uri':'" + uri + "'" + (keys.length == 0 ? "" : ",") + String.join(",", keys);
    assertThat(parameter("federation-upstream", name, value + "}").status()).isIn(201, 204);
  }

  Api.Reply policy(String pattern, String definition) {
    return api.put(
        "/api/policies/" + vhost + "/federate",
        ("{'pattern':'" + pattern + "','definition':{" + definition + "}}").replace('\'', '"'));
  }

  void federate(String pattern) {
    policy(pattern, "'federation-upstream-set':'all'").expect(201);
  }

  void unfederate() {
    api.delete("/api/policies/" + vhost + "/federate").expect(204);
  }

  void declare(String queue, String... keys) throws IOException {
    channel.queueDeclare(queue, true, false, false, null);
    for (String key : keys) {
      channel.queueBind(queue, "x", key);
    }
  }

  void publish(String key, String... bodies) throws Exception {
    Messages.publish(channel, "x", key, Messages.PERSISTENT, bodies);
  }

  List<JsonNode> list(String collection) {
    return api.read("/api/" + collection + "/" + vhost).valueStream().toList();
  }

  List<JsonNode> links() {
    return list("federation-links");
  }

  void awaitLinks(String... statuses) {
    eventually(
        () ->
            assertThat(links())
                .extracting(link -> link.path("status").asText())
                .as(() -> links().toString())
                .containsExactlyInAnyOrder(statuses));
  }

  /** Waits until its downstreams have bound these keys to {@code x}, and no others. */
  void awaitWanted(String... keys) {
    eventually(
        () ->
            assertThat(list("bindings"))
                .filteredOn(binding -> binding.path("source").asText().equals("x"))
                .filteredOn(binding -> binding.path("arguments").has("x-bound-from"))
                .extracting(binding -> binding.path("routing_key").asText())
                .containsExactlyInAnyOrder(keys));
  }

  List<String> helpers(String collection) {
    return list(collection).stream()
        .map(each -> each.path("name").asText())
        .filter(name -> name.startsWith("federation: "))
        .toList();
  }

  void remove() {
    connection.abort();
    api.delete("/api/vhosts/" + vhost).expect(204);
  }
}
