package dev.warren.broker.backup;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What backups hold on this node, by their ids. One that nobody asks for any more is let go. */
final class Held<T> {
  private static final long IDLE_NS = TimeUnit.MINUTES.toNanos(2);

  private record Use<T>(T value, long atNs) {}

  private final Map<String, Use<T>> byId = new ConcurrentHashMap<>();
  private final Consumer<T> release;

  Held(Consumer<T> release) {
    this.release = release;
  }

  void put(String id, T value) {
    byId.put(id, new Use<>(value, System.nanoTime()));
    dropIfIdle(id);
  }

  private void dropIfIdle(String id) {
    Use<T> use = byId.get(id);
    long leftNs = use == null ? 0 : use.atNs + IDLE_NS - System.nanoTime();
    if (leftNs > 0) {
      CompletableFuture.delayedExecutor(leftNs, TimeUnit.NANOSECONDS).execute(() -> dropIfIdle(id));
    } else {
      drop(id);
    }
  }

  @Nullable T use(String id) {
    Use<T> use =
        byId.computeIfPresent(id, (same, last) -> new Use<>(last.value, System.nanoTime()));
    return use == null ? null : use.value;
  }

  boolean drop(String id) {
    Use<T> use = byId.remove(id);
    if (use != null) {
      release.accept(use.value);
    }
    return use != null;
  }

  int size() {
    return byId.size();
  }
}
