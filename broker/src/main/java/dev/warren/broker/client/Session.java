package dev.warren.broker.client;

import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.backlog.StreamHandle;
import dev.warren.broker.declaring.Exchanges;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.publishing.RecentHistory;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.SessionListener;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.report.Count;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One user's connection to one virtual host, used by one thread. Every protocol reaches the broker
 * through it. Its channels' requests are buffered until {@link #flush}, and reach each shard as one
 * batch. Futures complete on that same thread.
 */
public final class Session {
  private static final long MAX_TIMER_SECONDS = 60;

  final SessionContext context;
  final Set<Channel> channels = new LinkedHashSet<>();
  final long openedAtMs;

  /** Null for a session of the broker's own, which operators do not see. */
  final @Nullable String connectionName;

  private final Sessions registry;
  private final Queues queues;
  private final Exchanges exchanges;
  private @Nullable Function<Octets, CompletableFuture<Octets>> meshProtocol;
  private @Nullable CompletableFuture<Void> closed;
  private @Nullable Future<?> expiryTimer;

  Session(SessionContext context, Sessions registry) {
    this.context = context;
    this.registry = registry;
    this.openedAtMs = context.services.clock().millis();
    ConnectionInfo info = context.listener.info();
    this.connectionName = info == null ? null : info.name();
    countChurn(Count.CONNECTION_CREATED);
    context.events.connectionCreated(openedAtMs);
    this.queues = new Queues(context);
    this.exchanges =
        new Exchanges(context, queues, binding -> RecentHistory.replay(context, binding));
  }

  public Queues queues() {
    return queues;
  }

  public Exchanges exchanges() {
    return exchanges;
  }

  /** Gives access to the messages of a queue, if the user may read it. */
  public Backlog backlog(String queue) {
    return new Backlog(context, queues.readable(queue));
  }

  /**
   * Gives access to the messages that wait in a delayed exchange, if the user may read them all.
   */
  public Backlog delayed(String exchange) {
    return Backlog.ofDelayed(context, exchange);
  }

  /** Gives access to a stream, if the user may read it. */
  public StreamHandle stream(String name) {
    Queue queue = queues.readable(name);
    if (queue.definition().type() != QueueType.STREAM) {
      throw Refusals.precondition(queue.definition().describe() + " is not a stream");
    }
    return new StreamHandle(context, queues, queue);
  }

  /** Exposes the context to features that another module adds, such as the event mesh. */
  public SessionContext context() {
    return context;
  }

  /** Completes with the answer to a message that another site of the event mesh has sent. */
  public CompletableFuture<Octets> answerMesh(Octets message) {
    if (meshProtocol == null) {
      meshProtocol = registry.meshProtocolFor(context);
    }
    return meshProtocol.apply(message);
  }

  String user() {
    return context.user();
  }

  /**
   * Opens a channel, or throws if the user or the node has too many.
   *
   * @param number what error texts call it
   */
  public Channel openChannel(int number, ChannelListener channelListener) {
    if (context.principal().isDeleted()) {
      throw Refusals.notAllowed("user '" + user() + "' is deleted");
    }
    registry.channelOpened(context);
    Channel channel = new Channel(context, queues, number, channelListener, this::closed);
    channels.add(channel);
    countChurn(Count.CHANNEL_CREATED);
    context.events.channelCreated(channel.consuming.channelId, number);
    return channel;
  }

  private void closed(Channel channel) {
    channels.remove(channel);
    registry.channelClosed(context);
    countChurn(Count.CHANNEL_CLOSED);
  }

  private void countChurn(Count count) {
    if (connectionName != null) {
      context.tally.add(count, 1);
    }
    context.counts.flush();
  }

  /** Counts the bytes that its connection has read and written since the last call. */
  public void transferred(long received, long sent) {
    if (received > 0 || sent > 0) {
      context.tally.add(Count.RECEIVED_BYTES, received);
      context.tally.add(Count.SENT_BYTES, sent);
      context.counts.flush();
    }
  }

  /** Returns why publishers are blocked, or null. */
  public @Nullable String alarm() {
    String own = context.services.alarms().reason();
    return own != null ? own : context.services.runtime().blockReason();
  }

  /**
   * Whether a publish may go ahead. If not, hold it back until {@link SessionListener#caughtUp}.
   */
  public boolean mayPublish() {
    return context.hasRoomToPublish() && alarm() == null;
  }

  /** Sends the buffered requests to the shards. */
  public void flush() {
    context.flush();
  }

  /** Says that the deliveries so far have left the broker's memory, so that more may come. */
  public void deliveriesSent() {
    context.shards.returnCredit();
  }

  /**
   * Closes every channel and deletes the session's exclusive queues.
   *
   * @param shutdown whether the broker is stopping, which is no consumer's fault
   */
  public CompletableFuture<Void> close(boolean shutdown) {
    if (closed == null) {
      context.markClosed();
      cancelExpiry();
      registry.closed(this);
      if (context.mesh != null) {
        context.mesh.close();
      }
      countChurn(Count.CONNECTION_CLOSED);
      closed =
          Futures.all(
                  List.copyOf(channels).stream().map(channel -> channel.close(shutdown)).toList())
              .whenComplete((done, failure) -> context.events.connectionClosed())
              .thenCompose(done -> context.shards.answered())
              .thenCompose(done -> context.deleteExclusiveQueues())
              .whenComplete((done, failure) -> context.shards.detach());
      flush();
    }
    return closed;
  }

  void wake() {
    context.executor.execute(() -> {});
  }

  /**
   * Replaces the session's rights and expiry with those of a newer login.
   *
   * @throws AmqpException if that is another user's
   */
  public void renew(Principal renewed) {
    if (!renewed.id().equals(context.principal().id())) {
      throw Refusals.notAllowed("the new secret is for another user than '" + user() + "'");
    }
    context.access.renew(renewed);
    if (context.mesh != null) {
      context.mesh.rightsChanged();
    }
    checkRightsAgain();
  }

  /** Checks what its consumers and publishers go on using, which they otherwise do only once. */
  public void checkRightsAgain() {
    channels.forEach(channel -> channel.publishing.forgetRoute());
    accessChanged();
  }

  void accessChanged() {
    context.executor.execute(
        () -> {
          watchExpiry();
          // A service that does not answer revokes nothing.
          Futures.logExpectedFailure(
              Undecided.retryAction(context.executor, this::recheckAccess),
              "check a session's rights");
        });
  }

  private void watchExpiry() {
    cancelExpiry();
    Instant expiry = context.principal().expiry();
    if (expiry != null && !context.isClosed()) {
      // A timer knows nothing of a clock that is set, so a long one is made of several.
      long seconds = Duration.between(context.services.clock().instant(), expiry).toSeconds();
      long delayMs =
          seconds > MAX_TIMER_SECONDS
              ? TimeUnit.SECONDS.toMillis(MAX_TIMER_SECONDS)
              : expiry.toEpochMilli() - context.services.clock().millis() + 1;
      expiryTimer = context.loop.schedule(this::accessChanged, delayMs, TimeUnit.MILLISECONDS);
    }
  }

  private void cancelExpiry() {
    if (expiryTimer != null) {
      expiryTimer.cancel(false);
      expiryTimer = null;
    }
  }

  private void recheckAccess() {
    String closedBecause = context.services.closedBecause(context.listener.isConnection());
    AmqpException revoked =
        closedBecause == null
            ? context.access.revocation(context.services.clock().instant())
            : new AmqpException(ReplyCode.CONNECTION_FORCED, closedBecause);
    if (revoked == null) {
      List.copyOf(channels).forEach(Channel::recheckAccess);
    } else if (!context.isClosed()) {
      cancelExpiry();
      context.listener.forcedClose(revoked);
    }
  }
}
