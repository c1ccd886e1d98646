package dev.warren.broker.topology;

import dev.warren.queues.state.ErasedKeys;
import dev.warren.queues.state.Erasure;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The erasures that a topology knows. They outlast their virtual host, whose messages may still lie
 * in files. One thread changes them, and any may read them.
 */
public final class ErasureRecords {
  /**
   * For this long after an erasure, new messages are still checked for being copies of old ones.
   */
  public static final long WATCHED_MS = TimeUnit.HOURS.toMillis(1);

  private final Map<Long, ErasureRecord> byId = new ConcurrentHashMap<>();
  private final Set<Long> running = ConcurrentHashMap.newKeySet();
  private final ErasedKeys keys = new ErasedKeys();
  private final AtomicLong version = new AtomicLong();
  private long horizonMs = Long.MIN_VALUE;

  ErasureRecords() {}

  public @Nullable ErasureRecord get(long id) {
    return byId.get(id);
  }

  public Collection<ErasureRecord> all() {
    return Collections.unmodifiableCollection(byId.values());
  }

  public List<ErasureRecord> running() {
    return running.stream().flatMap(id -> Stream.ofNullable(byId.get(id))).toList();
  }

  /** Returns the keys of all but the dry runs. */
  public ErasedKeys keys() {
    return keys;
  }

  /** Rises with each change to them. */
  public long version() {
    return version.get();
  }

  void put(ErasureRecord given) {
    ErasureRecord merged = byId.merge(given.erasure().id(), given, ErasureRecord::merge);
    Erasure erasure = merged.erasure();
    if (merged.isDone()) {
      running.remove(erasure.id());
    } else {
      running.add(erasure.id());
    }
    if (!erasure.dryRun()) {
      keys.put(erasure);
      if (merged.settled()) {
        keys.begun(erasure.cutoffMs());
      }
      horizonMs =
          Math.max(horizonMs, Math.max(erasure.cutoffMs(), merged.finishedMs()) + WATCHED_MS);
    }
    changed();
  }

  void remove(long id) {
    running.remove(id);
    ErasureRecord removed = byId.remove(id);
    if (removed != null) {
      keys.remove(removed.erasure());
    }
    changed();
  }

  private void changed() {
    keys.setHorizon(running.isEmpty() ? horizonMs : Long.MAX_VALUE);
    version.incrementAndGet();
  }
}
