package dev.warren.broker.client;

import static dev.warren.broker.topology.Refusals.notAllowed;

import dev.warren.broker.access.User;
import dev.warren.broker.login.PermissionDenied;
import dev.warren.broker.login.Principal;
import dev.warren.broker.report.ConnectionReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.session.Services;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.SessionListener;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyListener;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens and tracks a node's sessions, and enforces the limits of their users and virtual hosts. */
public final class Sessions implements TopologyListener {
  /** Counts connections or channels by name, and refuses those over a limit. */
  private static final class LimitedCounts {
    private final Map<String, Integer> counts = new ConcurrentHashMap<>();

    void add(String name, FieldTable limits, String key, LongFunction<String> refusal) {
      Long limit = limits.number(key);
      int count = counts.merge(name, 1, Integer::sum);
      if (limit != null && limit >= 0 && count > limit) {
        remove(name);
        throw notAllowed(refusal.apply(limit));
      }
    }

    void remove(String name) {
      counts.computeIfPresent(name, (same, count) -> count == 1 ? null : count - 1);
    }
  }

  private final Set<Session> open = ConcurrentHashMap.newKeySet();
  private final LimitedCounts connectionsByVhost = new LimitedCounts();
  private final LimitedCounts connectionsByUser = new LimitedCounts();
  private final LimitedCounts channelsByUser = new LimitedCounts();
  private final AtomicInteger channelsOfConnections = new AtomicInteger();
  private volatile MeshAcceptor meshAcceptor =
      session -> {
        throw Refusals.precondition("this broker takes no part in an event mesh");
      };

  /** Makes a session's side of the event mesh's protocol, which answers each message of a site. */
  public interface MeshAcceptor {
    Function<Octets, CompletableFuture<Octets>> accept(SessionContext session);
  }

  public void acceptMeshLinks(MeshAcceptor acceptor) {
    meshAcceptor = acceptor;
  }

  Function<Octets, CompletableFuture<Octets>> meshProtocolFor(SessionContext session) {
    return meshAcceptor.accept(session);
  }

  public Session open(
      Services services,
      Principal user,
      String vhostName,
      ScheduledExecutorService loop,
      SessionListener listener) {
    VirtualHost vhost = enterable(services, vhostName, listener.isConnection());

    String refused = "access to vhost '" + vhostName + "' refused for user '" + user.name() + "'";
    if (user.isDeleted()
        || !user.rights().mayEnter(vhost)
        || user.hasExpired(services.clock().instant())) {
      throw new PermissionDenied(ReplyCode.NOT_ALLOWED, refused);
    }
    if (listener.isConnection()) {
      count(vhost, user, refused);
    }
    return admit(new Session(new SessionContext(services, user, vhost, loop, listener), this));
  }

  private static VirtualHost enterable(Services services, String vhostName, boolean isConnection) {
    String closedBecause = services.closedBecause(isConnection);
    if (closedBecause != null) {
      throw notAllowed(closedBecause);
    }
    VirtualHost vhost = services.topology().vhost(vhostName);
    if (vhost == null) {
      throw notAllowed("vhost " + vhostName + " not found");
    }
    return vhost;
  }

  private Session admit(Session session) {
    open.add(session);
    // Access may have been revoked since it was checked.
    session.accessChanged();
    return session;
  }

  private void count(VirtualHost vhost, Principal user, String refused) {
    connectionsByVhost.add(
        vhost.name(),
        vhost.definition().limits(),
        "max-connections",
        limit -> refused + ": connection limit (" + limit + ") is reached");
    try {
      connectionsByUser.add(
          user.id(),
          limitsOf(user),
          "max-connections",
          limit ->
              "connection refused for user '%s': user connection limit (%d) is reached"
                  .formatted(user.name(), limit));
    } catch (RuntimeException e) {
      connectionsByVhost.remove(vhost.name());
      throw e;
    }
  }

  void closed(Session session) {
    open.remove(session);
    if (session.context.listener.isConnection()) {
      connectionsByVhost.remove(session.context.vhost.name());
      connectionsByUser.remove(session.context.principal().id());
    }
  }

  /** Counts a channel, or throws if the node or the user has too many. */
  void channelOpened(SessionContext session) {
    countChannel(session.principal());
    int limit = session.services.rules().counts().channelsPerNode();
    if (session.listener.isConnection() && channelsOfConnections.incrementAndGet() > limit) {
      channelClosed(session);
      throw notAllowed(
          "number of channels opened on node '%s' has reached the maximum allowed limit of (%d)"
              .formatted(session.services.runtime().nodes().self(), limit));
    }
  }

  private static FieldTable limitsOf(Principal user) {
    User account = user.account();
    return account == null ? FieldTable.EMPTY : account.limits();
  }

  private void countChannel(Principal user) {
    channelsByUser.add(
        user.id(),
        limitsOf(user),
        "max-channels",
        limit ->
            "number of channels opened for user '%s' has reached the maximum allowed user limit of (%d)"
                .formatted(user.name(), limit));
  }

  void channelClosed(SessionContext session) {
    channelsByUser.remove(session.principal().id());
    if (session.listener.isConnection()) {
      channelsOfConnections.decrementAndGet();
    }
  }

  @Override
  public void accessChanged() {
    open.forEach(Session::accessChanged);
  }

  public void alarmChanged() {
    open.forEach(Session::wake);
  }

  /**
   * Reports on connections. It runs {@code onSilent} first if some are left out because their
   * thread did not answer.
   */
  public CompletableFuture<List<ConnectionReport>> report(
      ReportRequest request, Topology topology, Runnable onSilent) {
    Queue queue = topology.queue(request.queueId());
    return SessionReports.of(
        connections(request.connection(), request.user())
            .filter(
                session ->
                    request.queueId() == 0 || (queue != null && uses(session.context, queue)))
            .filter(session -> request.covers(session.context.vhost.name()))
            .toList(),
        onSilent);
  }

  private static boolean uses(SessionContext session, Queue queue) {
    return session.consumersByQueue.containsKey(queue.id())
        || session.id.equals(queue.definition().owner());
  }

  /**
   * Tells the connections of this name and user to close, and returns how many. Null matches any.
   */
  public int close(@Nullable String name, @Nullable String user, String reason) {
    List<Session> chosen = connections(name, user).toList();
    for (Session session : chosen) {
      session.context.executor.execute(
          () ->
              session.context.listener.forcedClose(
                  new AmqpException(ReplyCode.CONNECTION_FORCED, reason)));
    }
    return chosen.size();
  }

  public int connectionCount() {
    return (int) connections(null, null).count();
  }

  private Stream<Session> connections(@Nullable String name, @Nullable String user) {
    return open.stream()
        .filter(session -> user == null || user.equals(session.user()))
        .filter(
            session ->
                name == null
                    ? session.connectionName != null
                    : name.equals(session.connectionName));
  }
}
