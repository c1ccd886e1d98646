package dev.warren.federation.pump;

import dev.warren.codec.BasicMethod;
import dev.warren.federation.endpoint.LinkChannel;
import java.util.concurrent.CompletableFuture;

/** Fetches a queue's messages with {@code basic.get}, where a consumer would put them at risk. */
final class Poller {
  private final LinkChannel channel;
  private final BasicMethod.Get get;
  private final int maxUnderWay;
  private int underWay;

  /** How many messages the last answer has left in the queue, or one if it is time to look. */
  private long expected = 1;

  Poller(LinkChannel channel, String queue, int maxUnderWay) {
    this.channel = channel;
    this.get = new BasicMethod.Get(queue, false);
    this.maxUnderWay = maxUnderWay;
  }

  /** Whether another fetch is likely to find a message, and would not bring more than this many. */
  boolean isReady(int room) {
    return underWay < Math.min(expected, Math.min(room, maxUnderWay));
  }

  /** The message, if there is one, goes to the channel's listener. */
  CompletableFuture<Void> fetch() {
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
