package dev.warren.tests.webhooks;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.webhooks.MockEndpoint.Call;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

@WarrenOnly
class WebhookDeliveryTest extends WithWebhook {
  private void sendKeyed(String... bodies) throws Exception {
    for (String body : bodies) {
      var keyed = Messages.PERSISTENT.builder().headers(Map.of("id", body.substring(0, 1)));
      Messages.publish(channel, "", hook.queue(), keyed.build(), body);
    }
  }

  @Test
  void keepsTheOrderThroughFailuresWhateverTheQueuesBackoffAndTimeout() throws Exception {
    String queue = declare(Map.of("x-retry-backoff", 60_000, "x-consumer-timeout", 1));
    send(channel, queue, "a", "b", "c");
    var seenBlocked = new CountDownLatch(1);
    endpoint.answer(
        call -> {
          boolean accepts =
              !call.body().equals("b")
                  || (call.attempt() == 4 && seenBlocked.await(1, TimeUnit.MINUTES));
          return accepts ? 200 : 503;
        });
    hook.define(endpoint.url(), "'retry-backoff': 200");

    hook.link().awaitError("blocked", "the endpoint answered 503");
    assertThat(api.get("/api/health/checks/links").expect(503).text()).contains(queue);
    seenBlocked.countDown();
    hook.link().await("forwarded", 3);
    assertThat(endpoint.tries()).containsExactly("a#1", "b#1", "b#2", "b#3", "b#4", "c#1");
    List<Call> calls = endpoint.calls();
    assertThat(Duration.ofNanos(calls.get(4).nanos() - calls.get(3).nanos()))
        .isGreaterThanOrEqualTo(Duration.ofMillis(800));
    assertThat(calls.get(2).header("x-redelivered")).isEqualTo("true");
    hook.link().await("state", "running");
    assertThat(hook.link().status().path("error").asText()).contains("503");
  }

  @Test
  void deadLettersAtTheQueuesLimitAndGoesOn() throws Exception {
    String dead = queue();
    String queue =
        declare(
            Map.of(
                "x-delivery-limit",
                2,
                "x-dead-letter-exchange",
                "",
                "x-dead-letter-routing-key",
                dead));
    send(channel, queue, "bad", "good");
    endpoint.answer(call -> call.body().equals("bad") ? 400 : 200);
    hook.define(endpoint.url(), QUICK).link().await("forwarded", 1);

    assertThat(endpoint.tries()).containsExactly("bad#1", "bad#2", "bad#3", "good#1");
    hook.link().await("skipped", 1);
    var letter = Inbox.autoAck(channel, dead).next();
    assertThat(Messages.text(letter.getBody())).isEqualTo("bad");
    assertThat(letter.getProperties().getHeaders().get("x-first-death-reason"))
        .hasToString("delivery_limit");
  }

  @Test
  void aRedirectASilenceAndABrokenAnswerAreFailuresAndAnEndlessBodyIsNot() throws Exception {
    send(channel, declare(Map.of()), "a");
    endpoint.answer(
        call -> {
          call.exchange().getResponseHeaders().add("location", endpoint.url() + "/elsewhere");
          return 307;
        });
    hook.define(endpoint.url() + "/in", QUICK, "'timeout': 500");
    hook.link().awaitError("blocked", "answered 307, and redirects are not followed");
    endpoint.answer(call -> 0);
    hook.link().awaitError("blocked", "without a valid HTTP answer");
    var never = new CountDownLatch(1);
    endpoint.answer(call -> never.await(1, TimeUnit.MINUTES) ? 200 : 500);
    hook.link().awaitError("blocked", "no answer in 500 ms");
    assertThat(endpoint.calls()).extracting(Call::line).containsOnly("POST /in");

    endpoint.answer(
        call -> {
          call.exchange().sendResponseHeaders(200, 0);
          while (true) {
            call.exchange().getResponseBody().write(new byte[8192]);
          }
        });
    hook.link().await("forwarded", 1);
  }

  @Test
  void waitsForItsQueueAndItsEndpointAndLosesNothing() throws Exception {
    hook.define("http://127.0.0.1:" + WarrenProcess.freePort(), QUICK);
    hook.link().awaitError("retrying", "NOT_FOUND");
    send(channel, declare(Map.of()), "a", "b");
    hook.link().awaitError("blocked", "cannot connect: Connection refused");
    hook.link().await("backlog", 2);

    hook.define(endpoint.url().replace("127.0.0.1", "localhost"));
    assertThat(endpoint.await(2)).extracting(Call::body).containsExactly("a", "b");
    assertThat(endpoint.calls().get(0).header("host")).isEqualTo("localhost:" + endpoint.port());
  }

  @Test
  void aPauseLetsTheRequestFinishAndIsNoFailure() throws Exception {
    String queue = declare(Map.of("x-delivery-limit", 0));
    send(channel, queue, "a", "b");
    var paused = new CountDownLatch(1);
    endpoint.answer(call -> paused.await(1, TimeUnit.MINUTES) ? 200 : 500);
    hook.define(endpoint.url());
    endpoint.await(1);
    var answer = CompletableFuture.supplyAsync(() -> api.put(hook.pausePath(), ""));
    hook.link().await("state", "paused");
    paused.countDown();
    answer.get().expect(204);
    assertThat(channel.consumerCount(queue)).isZero();
    awaitReady(channel, queue, 1);
    assertThat(endpoint.tries()).containsExactly("a#1");
    send(channel, queue, "c", "d");
    hook.link().await("backlog", 3);

    api.delete(hook.pausePath()).expect(204);
    hook.link().await("forwarded", 4);
    assertThat(endpoint.tries()).containsExactly("a#1", "b#1", "c#1", "d#1");
  }

  @Test
  void makesAsManyRequestsAtOnceAsItMay() throws Exception {
    String queue = declare(Map.of());
    send(channel, queue, "a", "b", "c", "d", "e");
    var release = new CountDownLatch(1);
    endpoint.answer(call -> release.await(1, TimeUnit.MINUTES) ? 200 : 500);
    hook.define(endpoint.url(), "'concurrency': 3");

    assertThat(endpoint.await(3)).extracting(Call::body).containsExactlyInAnyOrder("a", "b", "c");
    awaitReady(channel, queue, 2);
    release.countDown();
    hook.link().await("forwarded", 5);
  }

  @Test
  void aFailingKeyHoldsUpOnlyItself() throws Exception {
    declare(Map.of("x-key-header", "id"));
    sendKeyed("a1", "a2", "b1", "a3", "b2");
    endpoint.answer(call -> call.body().equals("a1") ? 500 : 200);
    hook.define(endpoint.url(), QUICK, "'concurrency': 4").link().await("forwarded", 2);
    eventually(
        () -> assertThat(endpoint.calls()).extracting(Call::body).containsOnly("a1", "b1", "b2"));

    endpoint.answer(call -> 200);
    hook.link().await("forwarded", 5);
    assertThat(endpoint.calls())
        .filteredOn(call -> call.header("x-key").equals("a"))
        .extracting(Call::body)
        .isSorted()
        .endsWith("a1", "a2", "a3");
  }
}
