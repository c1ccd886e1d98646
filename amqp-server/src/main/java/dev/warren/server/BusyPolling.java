package dev.warren.server;

import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadEventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an event loop awake while it and its clients take quick turns. Waking a sleeping thread
 * takes longer than serving a request, so this shortens the round trip of a client that sends one
 * message at a time. A loop sleeps as usual if its clients or its disk take longer, or if another
 * thread wants its core.
 */
final class BusyPolling {
  private static final long CLIENT_WINDOW_NS = 60_000;

  /** Covers the sync of a fast disk. */
  private static final long BROKER_WINDOW_NS = 200_000;

  /** A yield that takes this long has let another thread run, so the core is not spare. */
  private static final long CONTENDED_YIELD_NS = 15_000;

  /** How long polling rests for each nanosecond that it had to wait for the core. */
  private static final int REST_FACTOR = 30;

  private static final long MAX_REST_NS = 20_000_000;

  /** Learns whether one side tends to answer within a window. */
  private static final class Turn {
    /** How many quick answers are remembered, and so how many slow ones end the polling. */
    private static final int MAX_CREDIT = 4;

    final long windowNs;
    private long beganNs;
    private int credit;

    Turn(long windowNs) {
      this.windowNs = windowNs;
    }

    void end(long nowNs) {
      boolean quick = nowNs - beganNs < windowNs;
      credit = quick ? Math.min(MAX_CREDIT, credit + 1) : Math.max(0, credit - 2);
    }

    boolean isQuick() {
      return credit > 1;
    }
  }

  private static final ThreadLocal<@Nullable BusyPolling> OF_THREAD = new ThreadLocal<>();

  private final SingleThreadEventLoop loop;
  private final Runnable poll = this::poll;
  private final Runnable pollAgain = this::pollAgain;
  private final Turn clients = new Turn(CLIENT_WINDOW_NS);
  private final Turn broker = new Turn(BROKER_WINDOW_NS);
  private Turn current = clients;
  private long pollUntilNs;
  private long restUntilNs = System.nanoTime();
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

  /** Says that bytes have arrived, whose answer may have to wait for another thread. */
  void received() {
    if (current == clients) {
      begin(broker);
    }
  }

  /** Says that a client has been sent something, which it may soon answer. */
  void sent() {
    begin(clients);
  }

  private void begin(Turn next) {
    long nowNs = System.nanoTime();
    if (next != current) {
      current.end(nowNs);
      current = next;
    }
    next.beganNs = nowNs;
    // Polling costs a core, which pays only for clients that wait for their answers.
    boolean pays = clients.isQuick() && next.isQuick();
    pollUntilNs = pays ? nowNs + next.windowNs : nowNs;
    if (pays && !polling && nowNs - restUntilNs > 0) {
      polling = true;
      pollAgain();
    }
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
    polling = pollUntilNs - startNs > 0;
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
