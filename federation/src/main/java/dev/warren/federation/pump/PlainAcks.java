package dev.warren.federation.pump;

import dev.warren.federation.endpoint.LinkChannel;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Acknowledges at once, or after the plan's checkpoint if it has one. */
final class PlainAcks implements Acks {
  private final LinkChannel channel;
  private final PumpPlan plan;
  private final Consumer<CompletableFuture<?>> watcher;
  private long ackedUpTo;
  private boolean saving;

  /**
   * Has acknowledged nothing yet.
   *
   * @param watcher is given each checkpoint, which completes once its ack is sent
   */
  PlainAcks(LinkChannel channel, PumpPlan plan, Consumer<CompletableFuture<?>> watcher) {
    this.channel = channel;
    this.plan = plan;
    this.watcher = watcher;
  }

  @Override
  public void ack(long upTo) {
    if (upTo <= ackedUpTo || saving) {
      return;
    }
    ackedUpTo = upTo;
    if (plan.checkpoint == null) {
      channel.ack(upTo, true);
      return;
    }
    saving = true;
    watcher.accept(
        plan.checkpoint
            .get()
            .thenRun(
                () -> {
                  saving = false;
                  channel.ack(upTo, true);
                }));
  }

  @Override
  public boolean isBusy() {
    return saving;
  }
}
