package dev.warren.broker.pressure;

import io.netty.util.internal.PlatformDependent;

/** How the JVM's direct memory is divided among the things that clients can make it hold. */
public final class MemoryShares {
  public static final long DIRECT_BYTES = PlatformDependent.maxDirectMemory();

  /** Large bodies that are still arriving: three of the largest at once, if memory allows. */
  public static final long ARRIVING_BYTES = Math.min(400 << 20, DIRECT_BYTES / 4);

  /** Small bodies that are still arriving, so that they need not queue with the large. */
  public static final long SMALL_ARRIVING_BYTES = Math.min(64 << 20, DIRECT_BYTES / 16);

  /** Frames that have been read and must wait, or are not whole yet. */
  public static final long UNSERVED_BYTES = Math.min(256 << 20, DIRECT_BYTES / 8);

  static final long IN_FLIGHT_BYTES = Math.min(192 << 20, DIRECT_BYTES / 8);
  public static final long TRANSACTION_BYTES = Math.min(256 << 20, DIRECT_BYTES / 8);

  /** Frames that wait for clients to read them. */
  public static final long UNREAD_BYTES = Math.min(64 << 20, DIRECT_BYTES / 16);

  private MemoryShares() {}
}
