package dev.warren.federation.endpoint;

import dev.warren.broker.Broker;
import dev.warren.broker.client.Session;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.SessionListener;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** A link's connection to this broker, which is a session with no socket. */
public final class LocalEndpoint implements Endpoint {
  private static final long BATCH_BYTES = 256 << 10;

  final Session session;
  final List<LocalChannel> channels = new CopyOnWriteArrayList<>();

  private final BrokerUri uri;
  private final FieldTable properties;
  private final ScheduledExecutorService loop;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  boolean takesAnySize;
  boolean bypassesRouting;
  private int lastChannel;
  private long unflushedBytes;
  private boolean flushDue;
  private boolean closing;

  LocalEndpoint(
      Broker broker, BrokerUri uri, Principal user, String site, ScheduledExecutorService loop) {
    this.uri = uri;
    this.loop = loop;
    this.properties = FieldTable.builder().put("cluster_name", site).build();
    SessionListener listener =
        new SessionListener() {
          @Override
          public void caughtUp() {
            flush();
            channels.forEach(channel -> channel.listener.writable());
          }

          @Override
          public void forcedClose(AmqpException reason) {
            end(reason);
          }

          @Override
          public boolean isConnection() {
            return false;
          }

          @Override
          public boolean isLink() {
            return true;
          }
        };
    this.session = broker.connect(user, uri.vhost(), loop, listener);
  }

  @Override
  public BrokerUri uri() {
    return uri;
  }

  @Override
  public FieldTable serverProperties() {
    return properties;
  }

  @Override
  public boolean numbersLinks() {
    return true;
  }

  @Override
  public @Nullable String blockedReason() {
    return session.alarm();
  }

  @Override
  public CompletableFuture<LinkChannel> openChannel() {
    return open().thenApply(channel -> channel);
  }

  public CompletableFuture<RetryingChannel> openRetryingChannel() {
    return open()
        .thenApply(
            channel -> {
              channel.selectRetries();
              return channel;
            });
  }

  private CompletableFuture<LocalChannel> open() {
    if (closing) {
      return CompletableFuture.failedFuture(new IOException("the session is closed"));
    }
    try {
      LocalChannel channel = new LocalChannel(this, ++lastChannel);
      channels.add(channel);
      return CompletableFuture.completedFuture(channel);
    } catch (AmqpException refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
  }

  /** Lets later channels publish messages of any size that the broker can store. */
  public void liftSizeLimit() {
    takesAnySize = true;
  }

  /** Makes later channels put what they number into the queue that they name, unrouted. */
  public void bypassRouting() {
    bypassesRouting = true;
  }

  public Session session() {
    return session;
  }

  /** Makes the virtual host's parked queue, if that is missing. */
  public CompletableFuture<Void> declareParkedQueue() {
    return Undecided.retry(session.context().executor, session.queues()::declareParked);
  }

  public CompletableFuture<Boolean> hasIdleConsumer(String queue) {
    flushSoon();
    return CompletableFuture.completedFuture(queue).thenCompose(session.queues()::hasIdleConsumer);
  }

  void published(long bytes) {
    unflushedBytes += bytes;
    if (unflushedBytes >= BATCH_BYTES) {
      flush();
    }
    flushSoon();
  }

  void flushSoon() {
    if (!flushDue) {
      flushDue = true;
      loop.execute(
          () -> {
            flushDue = false;
            flush();
          });
    }
  }

  private void flush() {
    unflushedBytes = 0;
    if (channels.stream().allMatch(channel -> channel.listener.hasRoom())) {
      session.deliveriesSent();
    }
    session.flush();
  }

  @Override
  public CompletableFuture<Void> closed() {
    return closed;
  }

  @Override
  public void close() {
    if (!closing) {
      closing = true;
      // As at a shutdown: that a link stops is not the fault of the messages which it held.
      Futures.logFailure(
          session.close(true).whenComplete((done, failure) -> closed.complete(null)),
          "close a session");
      channels.forEach(channel -> channel.failed(new IOException("the session is closed")));
    }
  }

  private void end(AmqpException reason) {
    closed.completeExceptionally(reason);
    close();
  }
}
