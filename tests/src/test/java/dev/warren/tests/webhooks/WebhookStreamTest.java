package dev.warren.tests.webhooks;

import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.webhooks.MockEndpoint.Call;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class WebhookStreamTest extends WithWebhook {
  private static final Map<String, Object> STREAM = Map.of("x-queue-type", "stream");

  @Test
  void readsFromTheStartAndResumesAtTheRecordThatFailed() throws Exception {
    send(channel, declare(STREAM), "a", "b", "c");
    endpoint.answer(call -> call.body().equals("b") ? 500 : 200);
    hook.define(endpoint.url(), QUICK);
    endpoint.await(3);
    api.put(hook.pausePath(), "").expect(204);
    hook.link().await("state", "paused");
    assertThat(endpoint.tries()).startsWith("a#1", "b#1", "b#2").doesNotContain("c#1");

    endpoint.answer(call -> 200);
    api.delete(hook.pausePath()).expect(204);
    hook.link().await("forwarded", 3);
    assertThat(endpoint.calls()).extracting(Call::body).isSorted().containsOnlyOnce("a", "c");
  }

  @Test
  void inParallelItRepeatsFromTheOldestRecordThatWasNotAccepted() throws Exception {
    send(channel, declare(STREAM), "a", "b", "c", "d");
    endpoint.answer(call -> call.body().equals("c") ? 500 : 200);
    hook.define(endpoint.url(), QUICK, "'concurrency': 4", "'stream-offset': 1");
    hook.link().await("forwarded", 2);
    eventually(() -> assertThat(endpoint.tries()).contains("c#1"));

    try (var next = new MockEndpoint()) {
      hook.define(next.url(), "'stream-offset': 'first'");
      assertThat(next.await(2)).extracting(Call::body).containsExactly("c", "d");
    }
    assertThat(endpoint.calls()).extracting(Call::body).containsOnly("b", "c", "d");
  }

  @Test
  void keepsItsPlaceWhenAnotherAdministratorSavesIt() throws Exception {
    send(channel, declare(STREAM), "a");
    hook.define(endpoint.url());
    hook.link().await("forwarded", 1);
    String user = hook.queue();
    api.put("/api/users/" + user, "{\"password\":\"pw\",\"tags\":\"administrator\"}");
    api.put("/api/permissions/%2F/" + user, "{\"configure\":\"\",\"write\":\"\",\"read\":\".*\"}");

    try (var next = new MockEndpoint()) {
      new TestWebhook(api.as(user, "pw"), hook.queue()).define(next.url());
      hook.link().await("forwarded", 0);
      send(channel, hook.queue(), "b");
      assertThat(next.await(1)).extracting(Call::body).containsExactly("b");
    } finally {
      api.delete("/api/users/" + user);
    }
  }

  @Test
  void givesUpAFailingRecordOnceItIsErased() throws Exception {
    String stream = declare(Map.of("x-queue-type", "stream", "x-key-header", "id"));
    for (String key : List.of("a", "b")) {
      var keyed = Messages.PERSISTENT.builder().headers(Map.of("id", key));
      Messages.publish(channel, "", stream, keyed.build(), key);
    }
    endpoint.answer(call -> call.body().equals("a") ? 500 : 200);
    hook.define(endpoint.url(), QUICK);
    endpoint.await(2);

    assertThat(api.delete("/api/queues/%2F/" + stream + "/keys/a").status()).isIn(200, 204);
    hook.link().await("skipped", 1);
    eventually(() -> assertThat(endpoint.tries()).contains("b#1"));
  }
}
