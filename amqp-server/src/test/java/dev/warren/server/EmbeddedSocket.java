package dev.warren.server;

import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.embedded.EmbeddedChannel;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.SocketAddress;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A socket in memory, whose event loop is the test's thread and whose clock only the test moves.
 */
final class EmbeddedSocket extends EmbeddedChannel {
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

  EmbeddedSocket() throws Exception {
    super(false, false);
    register();
    freezeTime();
  }

  /** Queues tasks here, since Netty's embedded loop cannot take them from the broker's threads. */
  @Override
  public EventLoop eventLoop() {
    EventLoop embedded = super.eventLoop();
    return proxy(
        EventLoop.class,
        (loop, method, arguments) ->
            method.getName().equals("execute")
                ? tasks.add((Runnable) arguments[0])
                : method.invoke(embedded, arguments));
  }

  /**
   * Returns the little of a Vert.x socket that a connection uses: its addresses and its pipeline.
   */
  NetSocketInternal asVertxSocket() {
    var handler = new ChannelInboundHandlerAdapter();
    pipeline().addLast(handler);
    return proxy(
        NetSocketInternal.class,
        (socket, method, arguments) ->
            method.getReturnType() == SocketAddress.class
                ? SocketAddress.inetSocketAddress(5672, "127.0.0.1")
                : pipeline().context(handler));
  }

  static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /**
   * Does nothing, since Netty calls this in the middle of a flush, where a real loop runs no timer.
   */
  @Override
  public void runPendingTasks() {}

  void runReadyTasks() {
    for (Runnable task; (task = tasks.poll()) != null; ) {
      task.run();
    }
  }

  /** Runs tasks as they come until the condition holds. */
  void runUntil(BooleanSupplier condition) {
    try {
      while (!condition.getAsBoolean()) {
        tasks.take().run();
      }
    } catch (InterruptedException e) {
      throw new AssertionError("what the test waits for did not happen", e);
    }
  }

  /**
   * Moves the clock in small steps, so that a repeating timer fires as often as it really would.
   */
  void pass(Duration time) {
    for (long left = time.toMillis(); left > 0; left -= 100) {
      advanceTimeBy(Math.min(left, 100), TimeUnit.MILLISECONDS);
      runScheduledPendingTasks();
      runReadyTasks();
    }
  }
}
