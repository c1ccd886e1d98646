package dev.warren.broker.pressure;

import dev.warren.concurrent.LogEvents;
import dev.warren.storage.DataDirectory;
import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Watches free disk and used memory. While either is short, publishers are blocked. */
public final class Alarms {
  public static final String LOW_ON_DISK = "low on disk";

  private static final long COLLECTION_INTERVAL_NS = TimeUnit.SECONDS.toNanos(5);
  private static final double MAX_FILL_RATIO = 0.85;

  /**
   * This is more than a shard needs, so that publishers are told why before their messages wait.
   */
  private static final long MIN_ROOM_BYTES = 8 << 20;

  private static final long JOURNAL_ROOM_BYTES = 1 << 20;

  private final DataDirectory disk;
  private final InFlight inFlight;
  private final long diskFreeLimit;
  private final long memoryLimit;
  private final Runnable onChange;
  private final BufferPoolMXBean directBuffers =
      ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
          .filter(pool -> pool.getName().equals("direct"))
          .findAny()
          .orElseThrow();
  private long lastCollectionNs = System.nanoTime() - COLLECTION_INTERVAL_NS;
  private volatile @Nullable String reason;
  private volatile boolean lowMemory;
  private volatile boolean lowDisk;

  public Alarms(
      DataDirectory disk,
      InFlight inFlight,
      long diskFreeLimit,
      long memoryLimit,
      Runnable onChange) {
    this.disk = disk;
    this.inFlight = inFlight;
    this.diskFreeLimit = diskFreeLimit;
    this.memoryLimit = memoryLimit;
    this.onChange = onChange;
  }

  /** Returns the reason for {@code connection.blocked}, or null if there is no alarm. */
  public @Nullable String reason() {
    return reason;
  }

  public boolean isDiskLow() {
    return lowDisk;
  }

  public boolean isMemoryLow() {
    return lowMemory;
  }

  /** One thread calls this, every so often. */
  public void check() throws IOException {
    // Another program may have taken the room that a journal counts on for its next writes.
    disk.makeRoom(JOURNAL_ROOM_BYTES);
    disk.refillReserve();
    // A large message may not fit although the limit is not reached, and others wait behind it.
    lowDisk =
        disk.freeBytes() < diskFreeLimit || !disk.hasRoomFor(MIN_ROOM_BYTES + inFlight.bytes());
    if (isMemoryShort() && System.nanoTime() - lastCollectionNs > COLLECTION_INTERVAL_NS) {
      // Garbage is no reason to block, and with publishers blocked nothing else would collect it.
      lastCollectionNs = System.nanoTime();
      System.gc();
    }
    lowMemory = isMemoryShort();
    String now =
        lowDisk && lowMemory
            ? LOW_ON_DISK + " & memory"
            : lowDisk ? LOW_ON_DISK : lowMemory ? "low on memory" : null;
    if (!Objects.equals(now, reason)) {
      reason = now;
      if (now == null) {
        LogEvents.of("node.alarm_cleared").info("Alarm cleared: publishers go on");
      } else {
        LogEvents.of("node.alarm_set")
            .warn(
                "Publishers are blocked: {} ({} MB of disk free, {} MB of memory used)",
                now,
                disk.freeBytes() / 1_000_000,
                usedMemory() / 1_000_000);
      }
      onChange.run();
    }
  }

  private boolean isMemoryShort() {
    return memoryRatio() > 1;
  }

  /**
   * Returns memory use as a share of the nearest of its three limits. Above 1, the alarm is raised.
   */
  public double memoryRatio() {
    return Math.max(
        (double) usedMemory() / memoryLimit,
        Math.max(
            usedHeap() / (Runtime.getRuntime().maxMemory() * MAX_FILL_RATIO),
            usedDirect() / (MemoryShares.DIRECT_BYTES * MAX_FILL_RATIO)));
  }

  /** The watermark, unless heap and direct memory would both be full before it is reached. */
  public long memoryLimit() {
    double jvmBytes = (double) Runtime.getRuntime().maxMemory() + MemoryShares.DIRECT_BYTES;
    return Math.min(memoryLimit, (long) (jvmBytes * MAX_FILL_RATIO));
  }

  public long usedMemory() {
    return usedHeap() + usedDirect();
  }

  /** Depending on the JDK, Netty allocates through it or keeps a count of its own. */
  public long usedDirect() {
    return Math.max(directBuffers.getMemoryUsed(), PlatformDependent.usedDirectMemory());
  }

  private static long usedHeap() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
