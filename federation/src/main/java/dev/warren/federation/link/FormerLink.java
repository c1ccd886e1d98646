package dev.warren.federation.link;

import java.util.concurrent.CompletableFuture;

/** Stands for a link of which only the saved state is left, so that it can be cleaned up. */
record FormerLink(LinkId id) implements Link {
  private static final long RETRY_MS = 60_000;
  private static final LinkStatus.End NO_END = new LinkStatus.End("", null, null, null);

  @Override
  public LinkStatus.End source() {
    return NO_END;
  }

  @Override
  public LinkStatus.End destination() {
    return NO_END;
  }

  @Override
  public long reconnectDelayMs() {
    return RETRY_MS;
  }

  @Override
  public CompletableFuture<?> start(Attempt attempt) {
    return CompletableFuture.failedFuture(new IllegalStateException("the " + id + " is gone"));
  }
}
