package dev.warren.federation.pump;

import dev.warren.codec.BasicMethod;
import dev.warren.federation.endpoint.LinkChannel;
import java.util.concurrent.CompletableFuture;

/** Fetches a queue's messages one by one, where a consumer would put the queue at risk. */
final class Poller {
  private final LinkChannel channel;
  private final BasicMethod.Get get;
  private boolean fetching;
  private boolean foundEmpty;

  Poller(LinkChannel channel, String queue) {
    this.channel = channel;
    this.get = new BasicMethod.Get(queue, false);
  }

  /** Whether no fetch is under way, and the last one found a message. */
  boolean isReady() {
    return !fetching && !foundEmpty;
  }

  /** The message, if there is one, goes to the channel's listener. */
  CompletableFuture<Void> fetch() {
    fetching = true;
    return channel
        .call(get)
        .thenAccept(
            answer -> {
              fetching = false;
              foundEmpty = answer instanceof BasicMethod.GetEmpty;
            });
  }

  /** Lets it try a queue again that was empty. */
  void retry() {
    foundEmpty = false;
  }
}
