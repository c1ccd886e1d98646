package dev.warren.server;

import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadEventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an event loop awake for a moment while its clients keep answering that quickly. Waking a
 * sleeping thread takes longer than serving a request, so this halves the round trip of a client
 * that sends one message at a time. A loop sleeps as usual if its clients pause longer, or if
 * another thread wants its core.
 */
final class BusyPolling {
  private static final long WINDOW_NS = 60_000;

  /** A yield that takes this long has let another thread run, so the core is not spare. */
  private static final long CONTENDED_YIELD_NS = 15_000;

  /** How long polling rests for each nanosecond that it had to wait for the core. */
  private static final int REST_FACTOR = 30;

  private static final long MAX_REST_NS = 20_000_000;

  /** How many quick answers are remembered, and so how many slow ones end the polling. */
  private static final int MAX_CREDIT = 4;

  private static final ThreadLocal<@Nullable BusyPolling> OF_THREAD = new ThreadLocal<>();

  private final SingleThreadEventLoop loop;
  private final Runnable poll = this::poll;
  private final Runnable pollAgain = this::pollAgain;
  private long activeAtNs;
  private long idleSinceNs;
  private long restUntilNs = System.nanoTime();
  private int credit;
  private boolean polling;

  private BusyPolling(SingleThreadEventLoop loop) {
    this.loop = loop;
  }

  /** Call it on that loop. Returns null for a loop that has no thread of its own. */
  static @Nullable BusyPolling of(EventLoop loop) {
    if (OF_THREAD.get() == null && loop instanceof SingleThreadEventLoop own) {
      OF_THREAD.set(new BusyPolling(own));
    }
    return OF_THREAD.get();
  }

  /** Says that bytes have arrived. */
  void received() {
    if (idleSinceNs != 0) {
      boolean quick = System.nanoTime() - idleSinceNs < WINDOW_NS;
      credit = quick ? Math.min(MAX_CREDIT, credit + 1) : Math.max(0, credit - 2);
      idleSinceNs = 0;
    }
  }

  /** Says that a client has been sent something, which it may soon answer. */
  void sent() {
    idleSinceNs = System.nanoTime();
    activeAtNs = idleSinceNs;
    if (credit > 1 && !polling && activeAtNs - restUntilNs > 0) {
      polling = true;
      pollAgain();
    }
  }

  /** Leaves the core to other threads for a while. */
  void rest() {
    restUntilNs = System.nanoTime() + MAX_REST_NS;
  }

  /** The loop looks at its sockets without waiting as long as it has a task. */
  private void pollAgain() {
    if (!loop.isShuttingDown()) {
      loop.executeAfterEventLoopIteration(poll);
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
  private void poll() {
    long startNs = System.nanoTime();
    polling = startNs - activeAtNs < WINDOW_NS;
    if (!polling) {
      return;
    }
    Thread.yield();
    long waitedNs = System.nanoTime() - startNs;
    if (waitedNs < CONTENDED_YIELD_NS) {
      loop.execute(pollAgain);
    } else {
      polling = false;
      restUntilNs = startNs + Math.min(MAX_REST_NS, waitedNs * REST_FACTOR);
    }
  }
}
