package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.warren.tests.harness.Api;
import java.util.regex.Matcher;

/** A dynamic shovel in the virtual host {@code /}. */
public record TestShovel(Api api, String name) implements AutoCloseable {
  public static final String LOCAL = "amqp://";

  public static String uri(int port) {
    return "amqp://guest:guest@127.0.0.1:" + port;
  }

  /** The keys are the inside of a JSON object, in single quotes, with %s for each value. */
  public Api.Reply put(String keys, Object... values) {
    String filled = keys;
    for (Object value : values) {
      filled = filled.replaceFirst("%s", Matcher.quoteReplacement(value.toString()));
    }
    return api.put(path(), "{\"value\": {" + filled.replace('\'', '"') + "}}");
  }

  public TestShovel define(String keys, Object... values) {
    Api.Reply reply = put(keys, values);
    assertThat(reply.status()).as(reply.text()).isIn(201, 204);
    return this;
  }

  public String path() {
    return "/api/parameters/shovel/%2F/" + name;
  }

  public JsonNode status() {
    return api.read("/api/links")
        .valueStream()
        .filter(link -> link.path("name").asText().equals(name))
        .findAny()
        .orElse(MissingNode.getInstance());
  }

  public void await(String field, Object value) {
    eventually(
        () -> {
          JsonNode status = status();
          assertThat(status.path(field).asText()).as("%s", status).isEqualTo(value.toString());
        });
  }

  public void awaitError(String state, String error) {
    eventually(
        () -> {
          JsonNode status = status();
          assertThat(status.path("state").asText()).as("%s", status).isEqualTo(state);
          assertThat(status.path("error").asText()).contains(error);
        });
  }

  @Override
  public void close() {
    api.delete(path());
  }
}
