package dev.warren.federation.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.federation.definition.TestParameters;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.endpoint.FakeEndpoint;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.WithLinkRunner;
import dev.warren.federation.pump.Progress;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WebhookSenderTest extends WithLinkRunner {
  private record Call(String body, String attempt, CompletableFuture<Void> outcome) {}

  private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
  private final FakeEndpoint queue = FakeEndpoint.warren();
  private Progress progress;
  private WebhookSender sender;
  private long deliveries;

  private static WebhookSpec spec(String members) {
    return WebhookSpec.read(
        TestParameters.fields("'queue': 'q', 'url': 'http://localhost/', " + members));
  }

  /** {@code kept} says, for each failure in turn, whether the delivery limit allows another try. */
  private void start(int concurrency, boolean isStream, Boolean... kept)
      throws InterruptedException {
    Attempt attempt = startLink().attempt();
    progress = attempt.progress();
    WebhookSpec spec = spec("'retry-backoff': 1, 'concurrency': " + concurrency);
    sender =
        new WebhookSender(attempt, queue.retryingChannel(kept), this::post, spec, "key", isStream);
  }

  private CompletableFuture<Void> post(WebhookRequest request) {
    Call call =
        new Call(
            new String(request.body, UTF_8),
            request.headers(null, 0).get("x-warren-attempt"),
            new CompletableFuture<>());
    calls.add(call);
    return call.outcome;
  }

  /** A body's first letter is its key. */
  private void deliver(String... bodies) {
    for (String body : bodies) {
      FieldTable headers = FieldTable.builder().put("key", body.substring(0, 1)).build();
      LinkMessage message =
          FakeEndpoint.message(++deliveries, BasicProperties.EMPTY.withHeaders(headers), body);
      onLoop(() -> sender.delivered(message));
    }
  }

  private Call expect(String body, int attempt) throws InterruptedException {
    Call call = calls.take();
    assertThat(call.body + " try " + call.attempt).isEqualTo(body + " try " + attempt);
    return call;
  }

  private void accept(Call call) {
    onLoop(() -> call.outcome.complete(null));
  }

  private void refuse(Call call) {
    onLoop(() -> call.outcome.completeExceptionally(new IOException("the endpoint answered 500")));
  }

  @Test
  void aFailedMessageIsTriedAgainBeforeAnyLaterOne() throws InterruptedException {
    start(1, false, true);
    deliver("a1", "b1");
    refuse(expect("a1", 1));

    Call again = expect("a1", 2);
    assertThat(queue.acks).isEmpty();
    assertThat(progress.blockedReason()).isEqualTo("the endpoint answered 500");

    accept(again);
    accept(expect("b1", 1));
    assertThat(queue.acks).containsExactly(1L, 2L);
    assertThat(progress.forwarded()).isEqualTo(2);
  }

  @Test
  void aMessageAtItsDeliveryLimitIsLeftToTheQueue() throws InterruptedException {
    start(1, false, false);
    deliver("a1", "a2");
    refuse(expect("a1", 1));
    accept(expect("a2", 1));

    assertThat(queue.acks).containsExactly(2L);
    assertThat(progress.skipped()).isEqualTo(1);
  }

  @Test
  void aFailureHoldsUpOnlyItsOwnKey() throws InterruptedException {
    start(4, false, true);
    deliver("a1", "a2", "b1");
    Call first = expect("a1", 1);
    Call otherKey = expect("b1", 1);
    refuse(first);
    accept(otherKey);
    assertThat(queue.acks).containsExactly(3L);

    accept(expect("a1", 2));
    accept(expect("a2", 1));
    assertThat(queue.acks).containsExactly(3L, 1L, 2L);
  }

  @Test
  void aStreamIsAcknowledgedInOrder() throws InterruptedException {
    start(2, true);
    deliver("a1", "b1");
    Call first = expect("a1", 1);
    accept(expect("b1", 1));
    assertThat(queue.acks).isEmpty();

    accept(first);
    assertThat(queue.acks).containsExactly(1L, 2L);
  }

  @Test
  void theWaitDoublesUpToItsLimit() {
    WebhookSpec spec = spec("'retry-backoff': 100, 'retry-backoff-max': 1000");

    assertThat(LongStream.of(1, 2, 4, 5, 100_000).map(spec::backoffMs))
        .containsExactly(100L, 200L, 800L, 1000L, 1000L);
  }
}
