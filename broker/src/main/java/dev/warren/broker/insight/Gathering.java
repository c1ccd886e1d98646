package dev.warren.broker.insight;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Joins answers that come in parts. */
public final class Gathering {
  private Gathering() {}

  public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<List<T>>> parts) {
    return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> parts.stream().flatMap(part -> part.join().stream()).toList());
  }
}
