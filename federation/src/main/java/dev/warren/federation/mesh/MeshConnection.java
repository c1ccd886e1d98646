package dev.warren.federation.mesh;

import static dev.warren.broker.topology.Refusals.accessRefused;
import static dev.warren.broker.topology.Refusals.precondition;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.MeshEndpoint;
import dev.warren.broker.session.NumberedPublishes;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.MeshPeer;
import dev.warren.broker.topology.MeshSubscription;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection between two mesh sites. It sends this site's subscriptions, and stores
 * the peer's.
 */
final class MeshConnection implements PeerTraffic.Connection, MeshEndpoint {
  private static final int REFUSALS_SHOWN = 10;

  /**
   * An update is answered once it is in effect. So what either site knew at some moment has been
   * sent by the second turn after it, and confirmed by the third.
   */
  private static final int TURNS_TO_SETTLE = 3;

  private record Waiter(long sinceTurn, CompletableFuture<Void> settled) {}

  private final MeshPeer peer;
  private final MeshEvents events;
  @Nullable String blockedReason;

  private final SessionContext session;
  private final Mesh mesh;
  private final PeerTraffic traffic;
  private final MeshRights rights;
  private final ParkedEventCounter parked;
  private final MeshCalls calls;
  private final MeshErasures erasures;
  private final boolean dialled;
  private final String ownName;
  private final String proof;
  private final long sinceMs;
  private final LocalSubscriptions localSubscriptions = new LocalSubscriptions();
  private final PeerSubscriptions peerSubscriptions = new PeerSubscriptions();
  private final ContractComparison contracts = new ContractComparison();
  private final List<Waiter> waiters = new ArrayList<>();

  private List<String> unserved = List.of();
  private List<String> unwritable = List.of();
  private long refreshedAt = -1;
  private long storedAt = -1;
  private long turn;
  private long lastBusyTurn;
  private boolean moreToSend;
  private volatile PeerReport.@Nullable Link report;

  MeshConnection(
      Mesh mesh, SessionContext session, MeshPeer peer, MeshRights rights, boolean dialled) {
    this.session = session;
    this.peer = peer;
    this.rights = rights;
    this.dialled = dialled;
    this.mesh = mesh;
    this.traffic = mesh.trafficWith(peer);
    this.ownName = mesh.site().name();
    this.proof = peer.proof();
    this.sinceMs = session.services.clock().millis();
    MeshCaller caller = new LinkedCaller(session, peer.site(), mesh.site(), rights);
    this.erasures = new MeshErasures(mesh.site(), session, caller, this::hangUp);
    this.events = new MeshEvents(mesh.site(), session, peer, rights, traffic, erasures);
    this.parked = new ParkedEventCounter(session, peer.site());
    this.calls = new MeshCalls(caller, mesh.services);
    traffic.connected(this);
  }

  /** Refuses a user who may read and write none of the mesh's exchanges. */
  static void checkMember(List<Exchange> meshed, MeshRights rights) {
    for (Exchange exchange : meshed) {
      if (rights.mayReadAndWrite(exchange.name())) {
        return;
      }
    }
    if (!meshed.isEmpty()) {
      throw accessRefused("the user needs read and write permission on the mesh's exchanges");
    }
  }

  CompletableFuture<MeshProtocol> receive(MeshProtocol.Update update) {
    refresh();
    peerSubscriptions.apply(update);
    update.calls().forEach(calls::receive);
    contracts.receive(update.contracts());
    if (!update.added().isEmpty() || !update.removed().isEmpty()) {
      storedAt = -1;
    }
    turn++;
    if (update.more() || moreToSend) {
      lastBusyTurn = turn;
    }
    // Half of what the peer wants must not replace all that it wanted before.
    return (update.more() ? completedFuture(null) : Undecided.retry(session.executor, this::store))
        .thenCompose(stored -> erasures.receive(update.erasures()))
        .thenCompose(
            stored -> {
              noteState(update);
              return Undecided.retry(session.executor, () -> completedFuture(nextUpdate()));
            });
  }

  MeshProtocol nextUpdate() {
    refresh();
    MeshProtocol.Update update =
        localSubscriptions
            .nextUpdate(
                mesh.linkedSites(session.vhost.name()),
                unserved,
                blockedReason,
                parked.recent(),
                contracts.unsent(),
                calls::nextParts)
            .with(erasures.nextNews());
    moreToSend = update.more();
    return update;
  }

  boolean hasCalls() {
    return calls.isBusy();
  }

  boolean isIdle() {
    return turn > lastBusyTurn + 1 && !moreToSend;
  }

  /** Looks at this site's topology and settings again, if they have changed. */
  private void refresh() {
    long version = mesh.site().version();
    if (version == refreshedAt) {
      return;
    }
    checkStillLinked();
    List<Exchange> meshed = mesh.site().meshed(session.vhost);
    checkMember(meshed, rights);
    List<Exchange> writable = new ArrayList<>();
    Set<String> refusals = new TreeSet<>();
    for (Exchange exchange : meshed) {
      String refusal = rights.refusalTo(Action.WRITE, exchange.name());
      if (refusal == null) {
        writable.add(exchange);
      } else if (!exchange.bindings().isEmpty()) {
        refusals.add(refusal);
      }
    }
    localSubscriptions.refresh(writable);
    erasures.allow(writable);
    contracts.refresh(
        session.vhost.contracts(),
        writable.stream().map(Exchange::name).collect(Collectors.toSet())::contains);
    unwritable = shown(refusals);
    events.forgetRoutes();
    refreshedAt = version;
  }

  private void checkStillLinked() {
    if (session.vhost.meshPeer(peer.site()) != peer || !MeshHandshake.proves(proof, peer)) {
      throw precondition("site '%s' has removed its peer '%s'".formatted(ownName, peer.site()));
    } else if (!mesh.site().name().equals(ownName)) {
      throw precondition("site '" + ownName + "' has been renamed");
    } else if (mesh.site().exchanges() == null) {
      throw precondition("site '" + ownName + "' has no mesh.exchanges");
    }
  }

  /** Makes the topology hold just those of the peer's subscriptions that it may have. */
  private CompletableFuture<Void> store() {
    if (storedAt == refreshedAt) {
      return completedFuture(null);
    }
    Set<MeshSubscription> served = new HashSet<>();
    Set<String> refusals = new TreeSet<>();
    for (MeshSubscription subscription : peerSubscriptions.all()) {
      String refusal =
          mesh.site().isMeshed(subscription.exchange())
              ? rights.refusalToServe(subscription)
              : "exchange '" + subscription.exchange() + "' does not match mesh.exchanges";
      if (refusal == null) {
        served.add(subscription);
      } else {
        refusals.add(refusal);
      }
    }
    storedAt = refreshedAt;
    unserved = shown(refusals);
    String vhost = session.vhost.name();
    List<Change> changes = new ArrayList<>();
    served.stream()
        .filter(subscription -> !peer.subscriptions().contains(subscription))
        .forEach(
            subscription ->
                changes.add(new Change.AddSubscription(vhost, peer.site(), subscription)));
    peer.subscriptions().stream()
        .filter(subscription -> !served.contains(subscription))
        .forEach(
            subscription ->
                changes.add(new Change.RemoveSubscription(vhost, peer.site(), subscription)));
    return changes.isEmpty() ? completedFuture(null) : session.commit(changes);
  }

  private List<String> shown(Collection<String> refusals) {
    return refusals.stream()
        .limit(REFUSALS_SHOWN)
        .map(refusal -> "at " + ownName + ": " + refusal)
        .toList();
  }

  private void noteState(MeshProtocol.Update update) {
    if (report != null || turn > lastBusyTurn + 1) {
      report =
          new PeerReport.Link(
              session.services.runtime().nodes().self(),
              dialled,
              sinceMs,
              update.sees(),
              localSubscriptions.count(),
              Stream.of(unserved, unwritable, update.refused()).flatMap(List::stream).toList(),
              dialled ? blockedReason : update.blockedReason(),
              parked.recent(),
              Objects.requireNonNullElse(update.parked(), ParkedEvents.NONE),
              contracts.differences());
    }
    waiters.removeIf(
        waiter -> {
          boolean settled = turn - Math.max(waiter.sinceTurn, lastBusyTurn) >= TURNS_TO_SETTLE;
          if (settled) {
            waiter.settled.complete(null);
          }
          return settled;
        });
  }

  @Override
  public String site() {
    return peer.site();
  }

  @Override
  public void arrive(@Nullable NumberedPublishes numbered, Address address, Content content) {
    events.arrive(numbered, address, content);
  }

  @Override
  public Message leaving(Message message, boolean redelivered) {
    return events.leaving(message, redelivered);
  }

  @Override
  public boolean mayConsume(String queue) {
    if (!peer.queue().name().equals(queue)) {
      return false;
    }
    checkStillLinked();
    peer.subscriptions().stream()
        .map(rights::refusalToServe)
        .filter(Objects::nonNull)
        .findAny()
        .ifPresent(
            refusal -> {
              throw accessRefused(refusal);
            });
    return true;
  }

  @Override
  public PeerReport.@Nullable Link report() {
    return report;
  }

  @Override
  public CompletableFuture<Void> settled() {
    CompletableFuture<Void> settled = new CompletableFuture<>();
    session.executor.execute(
        () -> {
          waiters.add(new Waiter(turn, settled));
          if (session.isClosed()) {
            close();
          }
        });
    return settled;
  }

  @Override
  public void sendProbe(String id) {
    session.executor.execute(() -> events.sendProbe(id));
  }

  @Override
  public CompletableFuture<byte[]> ask(String service, byte[] question) {
    return completedFuture(question)
        .thenComposeAsync(bytes -> calls.ask(service, bytes), session.executor);
  }

  @Override
  public void displace() {
    hangUp("site '%s' has newer connections to '%s'".formatted(peer.site(), ownName));
  }

  private void hangUp(String reason) {
    session.executor.execute(
        () -> {
          if (!session.isClosed()) {
            session.listener.forcedClose(new AmqpException(ReplyCode.CONNECTION_FORCED, reason));
          }
        });
  }

  @Override
  public void rightsChanged() {
    refreshedAt = -1;
    storedAt = -1;
    events.forgetRoutes();
  }

  @Override
  public void close() {
    traffic.disconnected(this);
    calls.close();
    waiters.forEach(waiter -> waiter.settled.cancel(false));
    waiters.clear();
  }
}
