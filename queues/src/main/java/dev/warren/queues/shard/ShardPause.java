package dev.warren.queues.shard;

import dev.warren.queues.request.ShardPort;
import dev.warren.storage.JournalImage;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A short stop of one shard, at the start of which it takes an image of its journal. If all shards
 * are stopped at one moment, their images together are the broker as it was at that moment.
 */
public final class ShardPause {
  /** A shard goes on by itself after this long, in case whoever stopped it has gone. */
  public static final long LIMIT_MS = 2_000;

  private final String shard;
  private final CompletableFuture<JournalImage> image = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile boolean endAsked;
  private long sinceMs;

  ShardPause(String shard) {
    this.shard = shard;
  }

  /** Stops a shard that this node leads. */
  public static ShardPause of(ShardPort led) {
    return (led instanceof ShardThread thread ? thread.shard : (Shard) led).pause();
  }

  public String shard() {
    return shard;
  }

  /** The caller must release it. */
  public CompletableFuture<JournalImage> image() {
    return image;
  }

  /**
   * Lets the shard go on. It fails unless the image is committed, and the shard has stood still
   * under this leader until now.
   */
  public CompletableFuture<Void> end() {
    endAsked = true;
    return ended;
  }

  /**
   * Is called at each of the shard's steps, and returns whether the pause goes on.
   *
   * @param certain whether all its commands are committed, and no other node can be leading
   */
  boolean lasts(long nowMs, Supplier<JournalImage> take, BooleanSupplier certain) {
    if (!image.isDone()) {
      sinceMs = nowMs;
      image.complete(take.get());
    }
    if (endAsked && certain.getAsBoolean()) {
      ended.complete(null);
    } else if (Math.abs(nowMs - sinceMs) > LIMIT_MS) {
      fail("could not wait any longer for the others");
    }
    return !ended.isDone();
  }

  void fail(String why) {
    IOException failure = new IOException("shard '" + shard + "' " + why);
    image.completeExceptionally(failure);
    ended.completeExceptionally(failure);
  }
}
