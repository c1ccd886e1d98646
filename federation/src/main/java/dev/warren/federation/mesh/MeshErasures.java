package dev.warren.federation.mesh;

import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.ErasureRecords;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Message;
import dev.warren.queues.state.ErasedKeys;
import dev.warren.queues.state.Erasure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells a mesh peer of this site's erasures, and keeps events that are under way from undoing
 * either site's.
 *
 * <p>That takes the time at which an event was published, which would be costly to send with each.
 * So it is sent only with an event whose key either site is known to have erased, or that has
 * waited so long that a third site may have erased it meanwhile. Any other is stored with the time
 * of the peer's last update, which precedes every erasure that the peer has yet to tell of. If one
 * arrives without its time although its key has just been erased here, the link begins anew, and
 * the event comes again with it.
 *
 * <p>Each site keeps all times by its own clock, and translates those that it is told.
 */
final class MeshErasures {
  private static final long RECENT_MS = TimeUnit.MINUTES.toMillis(10);

  /**
   * For this long, a peer that returns is told of an erasure, so that its backlog cannot undo it.
   */
  private static final long TOLD_MS = TimeUnit.DAYS.toMillis(90);

  private static final long LATE_MS = 250;
  private static final long REVIEW_MS = 10_000;
  private static final int NOTICES_PER_UPDATE = 16;
  private static final int MAX_NOTICES = 100_000;

  private final SessionContext session;
  private final String peer;
  private final Consumer<String> hangUp;
  private final ErasureRecords records;
  private final PeerErasures asked;
  private final PeerClock peerClock;
  private final Map<Long, ErasureNews.Notice> sent = new HashMap<>();
  private final Deque<ErasureNews.Notice> unsent = new ArrayDeque<>();
  private final ErasedKeys erasedThere = new ErasedKeys();

  /** Unlike the others, these have their cutoffs by the peer's clock. */
  private final ErasedKeys recentThere = new ErasedKeys();

  private ErasedKeys recentHere = new ErasedKeys();
  private ErasedKeys settledHere = new ErasedKeys();
  private List<String> exchanges = List.of();
  private long unsettledSinceMs = Long.MAX_VALUE;
  private long horizonThereMs = Long.MIN_VALUE;
  private long reviewedVersion = -1;
  private long reviewedMs;
  private int notices;
  private boolean peerIsOlder;

  /** Stays zero if the peer is too old to know of erasures. */
  private long peerClockMs;

  MeshErasures(Site site, SessionContext session, MeshCaller caller, Consumer<String> hangUp) {
    this.session = session;
    this.peer = caller.site();
    this.hangUp = hangUp;
    this.records = session.services.topology().erasures();
    this.asked = new PeerErasures(site, session, caller);
    this.peerClock = new PeerClock(session.services.clock().millis());
  }

  /** Sets the exchanges that the peer may publish to, and so may erase from. */
  void allow(List<Exchange> writable) {
    exchanges = writable.stream().map(Exchange::name).toList();
  }

  ErasureNews nextNews() {
    long nowMs = session.services.clock().millis();
    if (records.version() != reviewedVersion || Math.abs(nowMs - reviewedMs) > REVIEW_MS) {
      review();
    }
    List<ErasureNews.Notice> page = new ArrayList<>();
    // The peer has had as many turns to measure this clock. One that is too old never tells its
    // own.
    int room = peerClock.isMeasured() || peerIsOlder ? NOTICES_PER_UPDATE : 0;
    while (page.size() < room && !unsent.isEmpty()) {
      ErasureNews.Notice next = unsent.remove();
      page.add(next);
      sent.put(next.erasure().id(), next);
    }
    peerClock.sent(nowMs);
    return new ErasureNews(
        nowMs, unsent.isEmpty() ? Math.min(nowMs, unsettledSinceMs) : 0, page, asked.nextReports());
  }

  private void review() {
    reviewedVersion = records.version();
    reviewedMs = session.services.clock().millis();
    recentHere = new ErasedKeys();
    settledHere = new ErasedKeys();
    unsettledSinceMs = Long.MAX_VALUE;
    unsent.clear();
    sent.keySet().removeIf(id -> records.get(id) == null);
    records.all().stream().filter(this::isOfThisVhost).forEach(this::review);
  }

  private void review(ErasureRecord record) {
    Erasure erasure = record.erasure();
    boolean recent =
        !erasure.dryRun() && (!record.isDone() || reviewedMs - record.finishedMs() < RECENT_MS);
    if (recent) {
      recentHere.put(erasure);
    }
    if (!record.settled()) {
      unsettledSinceMs = Math.min(unsettledSinceMs, erasure.cutoffMs());
      return;
    } else if (recent) {
      settledHere.put(erasure);
    }
    var notice =
        new ErasureNews.Notice(erasure.in("", null, List.of()), awaitsPeer(record), recent);
    boolean matters =
        notice.asked()
            || recent
            || sent.containsKey(erasure.id())
            || (!erasure.dryRun() && reviewedMs - erasure.cutoffMs() < TOLD_MS);
    if (matters && !notice.equals(sent.get(erasure.id()))) {
      unsent.add(notice);
    }
  }

  private boolean isOfThisVhost(ErasureRecord record) {
    return record.erasure().vhost().equals(session.vhost.name());
  }

  private boolean awaitsPeer(ErasureRecord record) {
    return !record.isDone()
        && record.erasure().origin() == null
        && record.part(peer, ErasureRecord.SITE) == null;
  }

  /** Completes once what the peer has said is in effect here. */
  CompletableFuture<Void> receive(@Nullable ErasureNews news) {
    if (news == null) {
      peerIsOlder = true;
      return CompletableFuture.completedFuture(null);
    }
    peerClock.received(news.sentMs(), session.services.clock().millis());
    news.notices().forEach(this::take);
    List<Change> changes = new ArrayList<>(asked.accept(exchanges));
    for (ErasureNews.Report report : news.reports()) {
      ErasureRecord record = records.get(report.id());
      if (record != null && isOfThisVhost(record) && awaitsPeer(record)) {
        changes.add(
            record.noting(
                new ErasureRecord.Part(
                    peer, ErasureRecord.SITE, report.refused(), report.counts())));
      }
    }
    return (changes.isEmpty()
            ? CompletableFuture.<Void>completedFuture(null)
            : session.commit(changes))
        .thenRun(
            () -> peerClockMs = news.clockMs() > 0 ? peerClock.toOwn(news.clockMs()) : peerClockMs);
  }

  private void take(ErasureNews.Notice notice) {
    if (++notices > MAX_NOTICES) {
      throw Refusals.precondition(
          "one connection can tell of at most " + MAX_NOTICES + " erasures");
    }
    Erasure theirs = notice.erasure().in("", null, List.of());
    Erasure erasure = theirs.upTo(peerClock.toOwn(theirs.cutoffMs()));
    asked.note(erasure, notice.asked());
    if (!erasure.dryRun()) {
      erasedThere.put(erasure);
      horizonThereMs = Math.max(horizonThereMs, erasure.cutoffMs() + ErasureRecords.WATCHED_MS);
      erasedThere.setHorizon(horizonThereMs);
    }
    if (notice.recent()) {
      recentThere.put(theirs);
    } else {
      recentThere.remove(theirs);
    }
  }

  /** Whether the peer must be told when this event was published. */
  boolean needsTime(Message event) {
    if (records.version() != reviewedVersion) {
      review();
    }
    return (session.nowMs() - event.timeMs() > LATE_MS && event.properties().hasHeaders())
        || (!recentHere.isEmpty() && recentHere.hasKeyOf(event.properties()))
        || (!recentThere.isEmpty() && recentThere.hasKeyOf(event.properties()))
        || erasedThere.covers(null, event);
  }

  /** Returns the time to store an event with that the peer has dated. */
  long timeOf(PropertiesView event, long theirMs) {
    long timeMs = Math.min(peerClock.toOwn(theirMs), session.shards.publishMs());
    for (Erasure theirs : recentThere.ofKeyIn(event)) {
      ErasureRecord own = records.get(theirs.id());
      if (own != null) {
        timeMs =
            PeerClock.inSameOrder(timeMs, own.erasure().cutoffMs(), theirMs, theirs.cutoffMs());
      }
    }
    return timeMs;
  }

  /** Returns the time to store an event with that came without one, or ends the connection. */
  long timeOf(PropertiesView event) {
    if (records.version() != reviewedVersion) {
      review();
    }
    if (peerClockMs == 0) {
      return session.shards.publishMs();
    } else if (!settledHere.isEmpty() && settledHere.hasKeyOf(event)) {
      String reason = "an event was under way while its key was erased, so the link begins anew";
      hangUp.accept(reason);
      throw Refusals.precondition(reason);
    }
    return Math.min(peerClockMs, session.shards.publishMs());
  }
}
