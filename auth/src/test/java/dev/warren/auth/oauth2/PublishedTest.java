package dev.warren.auth.oauth2;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class PublishedTest implements Published.Timer {
  private final List<Runnable> scheduled = new ArrayList<>();
  private final List<Long> delays = new ArrayList<>();
  private long now;
  private int requests;
  private boolean down;
  private final Published<Integer> published =
      new Published<>(
          () ->
              down
                  ? CompletableFuture.failedFuture(new IOException())
                  : completedFuture(++requests),
          this);

  @Override
  public long nanos() {
    return now;
  }

  @Override
  public Executor after(long nanos) {
    delays.add(nanos);
    return scheduled::add;
  }

  private CompletableFuture<Integer> run(CompletableFuture<Integer> waiting) {
    scheduled.remove(0).run();
    return waiting;
  }

  @Test
  void manyClientsShareOneRequestAfterThePause() {
    assertThat(run(published.get())).isCompletedWithValue(1);
    assertThat(published.get()).isCompletedWithValue(1);
    assertThat(published.newer()).isSameAs(published.newer());
    assertThat(run(published.newer())).isCompletedWithValue(2);
    assertThat(delays).containsExactly(0L, Published.PAUSE.toNanos());
  }

  @Test
  void anOldCopyIsRenewedAndServesThroughAShortOutageOnly() {
    assertThat(run(published.get())).isCompletedWithValue(1);
    now += Published.FRESH.toNanos() + 1;
    assertThat(run(published.get())).isCompletedWithValue(2);
    down = true;
    now += Published.FRESH.toNanos() + 1;
    assertThat(run(published.get())).isCompletedWithValue(2);
    assertThat(published.get()).isCompletedWithValue(2);
    now += Published.USABLE.toNanos();
    assertThat(run(published.get())).isCompletedExceptionally();
  }
}
