package dev.warren.server;

import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Looks up the names of addresses, on threads of its own, since the system's resolver blocks. */
final class HostNames {
  private static final int THREADS = 4;
  private static final int MAX_WAITING = 1_024;
  private static final long WAIT_MS = 2_000;
  private static final Executor LOOKUPS = lookups();

  private HostNames() {}

  private static Executor lookups() {
    // A lookup that finds no room is dropped, and its caller gets the address after the wait.
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MAX_WAITING),
            new DefaultThreadFactory("warren-dns", true),
            new ThreadPoolExecutor.DiscardPolicy());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /** Completes on any thread, with the address itself if no name is found in time. */
  static CompletableFuture<String> of(String address) {
    InetAddress ip = NetUtil.createInetAddressFromIpAddressString(address);
    return ip == null
        ? CompletableFuture.completedFuture(address)
        : CompletableFuture.supplyAsync(ip::getCanonicalHostName, LOOKUPS)
            .completeOnTimeout(address, WAIT_MS, TimeUnit.MILLISECONDS);
  }
}
