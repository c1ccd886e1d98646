package dev.warren.federation.pump;

import dev.warren.codec.BasicMethod;
import dev.warren.federation.endpoint.LinkChannel;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/** Fetches a queue's messages with {@code basic.get}, where a consumer would put them at risk. */
final class Poller {
  private final LinkChannel channel;
  private final BasicMethod.Get get;
  private final int maxUnderWay;
  private final IntSupplier room;
  private final Consumer<CompletableFuture<?>> watcher;
  private int underWay;

  /** How many messages the last answer has left in the queue, or one if it is time to look. */
  private long expected = 1;

  /**
   * Fetches nothing yet.
   *
   * @param room how many more messages the channel's listener would take
   * @param watcher is given each fetch
   */
  Poller(
      LinkChannel channel,
      String queue,
      int maxUnderWay,
      IntSupplier room,
      Consumer<CompletableFuture<?>> watcher) {
    this.room = room;
    this.watcher = watcher;
    this.channel = channel;
    this.get = new BasicMethod.Get(queue, false);
    this.maxUnderWay = maxUnderWay;
  }

  /** Begins as many fetches as are likely to find a message, and have room. */
  void poll() {
    while (underWay < Math.min(expected, Math.min(room.getAsInt(), maxUnderWay))) {
      watcher.accept(fetch());
    }
  }

  /** The message, if there is one, goes to the channel's listener. */
  private CompletableFuture<Void> fetch() {
    underWay++;
    return channel
        .call(get)
        .thenAccept(
            answer -> {
              underWay--;
              expected =
                  answer instanceof BasicMethod.GetOk got ? Math.max(1, got.messageCount()) : 0;
            });
  }

  /** Lets it try a queue again that was empty. */
  void retry() {
    expected = Math.max(1, expected);
  }
}
