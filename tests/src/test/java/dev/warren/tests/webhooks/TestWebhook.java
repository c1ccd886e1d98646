package dev.warren.tests.webhooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.shovels.TestShovel;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A webhook in the virtual host {@code /}, named after its queue. */
public record TestWebhook(Api api, String queue) implements AutoCloseable {
  /** Further keys are the inside of a JSON object, in single quotes. */
  public Api.Reply put(String url, String... keys) {
    String more = Stream.of(keys).map(key -> ", " + key).collect(Collectors.joining());
    String value = "{'value': {'queue': '" + queue + "', 'url': '" + url + "'" + more + "}}";
    return api.put(path(), value.replace('\'', '"'));
  }

  public TestWebhook define(String url, String... keys) {
    Api.Reply reply = put(url, keys);
    assertThat(reply.status()).as(reply.text()).isIn(201, 204);
    return this;
  }

  public String path() {
    return "/api/parameters/webhook/%2F/" + queue;
  }

  public String pausePath() {
    return "/api/links/%2F/webhook/" + queue + "/pause";
  }

  /** Its status, which links of all kinds share. */
  public TestShovel link() {
    return new TestShovel(api, queue);
  }

  @Override
  public void close() {
    api.delete(path());
  }
}
