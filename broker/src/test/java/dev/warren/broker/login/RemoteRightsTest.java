package dev.warren.broker.login;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.access.Action;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VirtualHost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RemoteRightsTest {
  private final List<CompletableFuture<Boolean>> asked = new ArrayList<>();
  private final AtomicLong nanos = new AtomicLong();
  private final VirtualHost vhost = vhost();
  private final Rights rights =
      new RemoteRights(
          "test",
          "",
          question -> {
            CompletableFuture<Boolean> answer = new CompletableFuture<>();
            asked.add(answer);
            return answer;
          },
          nanos::get);

  private static VirtualHost vhost() {
    Topology topology = new Topology();
    topology.apply(List.of(new Change.PutVhost(VhostDefinition.named("/"))));
    return topology.vhost("/");
  }

  private CompletableFuture<Boolean> mayRead(String queue) {
    return Undecided.retry(
        Runnable::run,
        () ->
            CompletableFuture.completedFuture(
                rights.allows(vhost, Action.READ, Resource.QUEUE, queue)));
  }

  @Test
  void anOldAnswerHoldsUntilANewOneHasCome() {
    CompletableFuture<Boolean> first = mayRead("q");
    assertThat(mayRead("q")).isNotDone();
    asked.get(0).complete(true);
    assertThat(first).isCompletedWithValue(true);
    assertThat(asked).hasSize(1);

    nanos.addAndGet(Duration.ofMinutes(2).toNanos());
    assertThat(mayRead("q")).isCompletedWithValue(true);
    asked.get(1).completeExceptionally(new ProviderUnavailable("test"));
    assertThat(mayRead("q")).isCompletedWithValue(true);

    nanos.addAndGet(Duration.ofMinutes(2).toNanos());
    assertThat(mayRead("q")).isCompletedWithValue(true);
    asked.get(2).complete(false);
    assertThat(mayRead("q")).isCompletedWithValue(false);
  }

  @Test
  void anOutageIsNotKeptAndARefusalCanBeForgotten() {
    CompletableFuture<Boolean> first = mayRead("q");
    asked.get(0).completeExceptionally(new ProviderUnavailable("test"));
    assertThat(first).isCompletedExceptionally();

    CompletableFuture<Boolean> second = mayRead("q");
    asked.get(1).complete(false);
    assertThat(second).isCompletedWithValue(false);
    rights.forgetRefusals();
    assertThat(mayRead("q")).isNotDone();
  }

  @Test
  void whileAServiceIsSilentOnlyOneRequestWaitsForIt() {
    Provider provider = new Provider("test", Duration.ofHours(1), null);
    assertThat(provider.call(() -> CompletableFuture.failedFuture(new TimeoutException())))
        .isCompletedExceptionally();
    CompletableFuture<Boolean> trial = new CompletableFuture<>();
    assertThat(provider.call(() -> trial)).isNotDone();
    assertThat(provider.call(() -> CompletableFuture.completedFuture(true)))
        .isCompletedExceptionally();
    assertThat(provider.check().join()).isPresent();

    trial.completeExceptionally(new LoginRefused("an answer all the same"));
    assertThat(provider.check().join()).isEmpty();
  }
}
