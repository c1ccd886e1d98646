package dev.warren.tests.contracts;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Waiting;
import java.util.Map;

/** The contract that the tests share: an employee has a numeric id. */
final class Employees {
  static final String PARKED = "amq.parked";
  static final String SCHEMA =
      "{'type':'object','required':['id'],'properties':{'id':{'type':'integer'}}}";
  static final String GOOD = "{\"id\":1}";
  static final String BAD = "{\"id\":\"one\"}";

  private Employees() {}

  /** Forces it on an exchange. The further keys are in single quotes, each followed by a comma. */
  static Api.Reply put(Api api, String vhost, String exchange, String keys) {
    return api.put(
        "/api/parameters/contract/" + Api.encode(vhost) + "/employee?force=true",
        "{'value':{'exchange':'%s',%s'schema':%s}}"
            .formatted(exchange, keys, SCHEMA)
            .replace('\'', '"'));
  }

  /** Whether the broker acknowledges it. */
  static boolean offer(
      Channel channel, String exchange, String key, Map<String, Object> headers, String body)
      throws Exception {
    channel.confirmSelect();
    channel.basicPublish(
        exchange,
        key,
        new BasicProperties.Builder().headers(headers).build(),
        Messages.bytes(body));
    return channel.waitForConfirms(Waiting.PATIENCE.toMillis());
  }

  static void awaitParked(Api api, String vhost, int count) {
    String path = "/api/queues/" + Api.encode(vhost) + "/" + PARKED;
    eventually(() -> assertThat(api.read(path).path("messages").asInt()).isEqualTo(count));
  }
}
