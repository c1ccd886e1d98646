package dev.warren.broker.session;

import dev.warren.broker.events.Events;
import dev.warren.broker.login.Principal;
import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.SystemExchanges;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.concurrent.UntilStopped;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a node's events and log lines to their queues, in order, on a thread that starts with the
 * first. What does not fit in its share of memory is dropped and counted.
 */
public final class EventSender implements Events.Sender, SessionListener {
  private static final long MAX_WAITING_BYTES = 16 << 20;
  private static final long STOP_SECONDS = 2;

  private final Supplier<Services> services;
  private final ScheduledExecutorService thread;
  private final MemoryBudget waiting = new MemoryBudget(MAX_WAITING_BYTES);
  private @Nullable SessionContext session;

  /**
   * Sends nothing yet.
   *
   * @param thread one thread, which it shuts down when it is closed
   */
  public EventSender(Supplier<Services> services, ScheduledExecutorService thread) {
    this.services = services;
    this.thread = thread;
  }

  @Override
  public void send(VirtualHost vhost, List<Queue> queues, Address address, Content content) {
    if (!services.get().topology().role().serves()) {
      // A standby's queues hold only what the primary's do.
      return;
    }
    long bytes = Message.sizeOf(address, content);
    // An alarm is itself an event, so only the log yields to it.
    boolean yields =
        address.exchange().equals(SystemExchanges.LOG) && services.get().alarms().reason() != null;
    if (yields || !waiting.tryReserve(bytes)) {
      services.get().drops().add(DropReason.OVERLOAD, 1);
      return;
    }
    new UntilStopped(thread)
        .execute(
            () -> {
              waiting.release(bytes);
              if (session == null) {
                session =
                    new SessionContext(services.get(), Principal.OPERATOR, vhost, thread, this);
              }
              session.publishIfRoom(queues, address, content, session.nowMs());
              session.flush();
            });
  }

  @Override
  public void caughtUp() {
    if (session != null) {
      session.flush();
    }
  }

  @Override
  public void forcedClose(AmqpException reason) {
    // It is in no registry of sessions, so nothing closes it.
  }

  /** Hands what is waiting to the shards, which must still run. */
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
