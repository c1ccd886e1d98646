package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.SiteRole;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.definition.QueueDefinition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Follows a primary over one connection: its topology, and through {@link Feed}s its queues. */
final class Follower {
  private static final long DESCRIBE_INTERVAL_MS = 100;
  private static final int MAX_BATCH_BYTES = 2 << 20;
  private static final int MIN_BATCH_BYTES = 64 << 10;

  /**
   * The busy feeds share this for one batch each, so that many of them take no more memory than a
   * few.
   */
  private static final int ALL_BATCHES_BYTES = 4 << 20;

  /** A standby that is further behind than this counts as copying. */
  private static final long FOLLOWING_WITHIN_MS = 5_000;

  /** How often the moment is stored, from which a restarted standby counts its lag. */
  private static final long STORE_INTERVAL_MS = 60_000;

  private static final String SET_BACK =
      "the primary has older data than this standby, as after a restore from a backup, so the standby keeps its own. Promote the standby, or empty its data directory to copy the primary afresh";

  private final Site site;
  private final SiteNotes notes;
  private final SiteConnection primary;
  private final Board board;
  private final long salt;
  private final ShardCalls shards;
  private final TopologyCopy topology;
  private final ErasureFollower erasures;
  private final Map<Feed.Ends, Feed> feeds = new LinkedHashMap<>();

  /** The queues that stay here after their deletion, each with a moment up to which it is whole. */
  private final Map<Long, Moment> deleted = new HashMap<>();

  private Set<Long> atPrimary = Set.of();
  private @Nullable Round round;
  private long lastWatch;
  private Moment topologyWhole = Moment.NEVER;
  private Moment whole = Moment.NEVER;
  private long describedMs;
  private boolean describing;
  private boolean hasDescription;
  private String topologyError = "";
  private boolean stopped;
  private boolean refuses;

  /** A queue that no feed can follow at present, or null. */
  private @Nullable QueueDefinition unfollowed;

  Follower(Site site, SiteConnection primary, Board board, long salt) {
    this.site = site;
    this.primary = primary;
    this.board = board;
    this.salt = salt;
    notes = new SiteNotes(site);
    refuses = notes.get(SiteNotes.REFUSED_TERM) == site.role().term();
    shards = new ShardCalls(site);
    topology = new TopologyCopy(site, this::commit);
    erasures = new ErasureFollower(site, board, shards);
  }

  private CompletableFuture<Void> commit(List<Change> changes) {
    return stopped || !site.role().isStandby() ? new CompletableFuture<>() : site.commit(changes);
  }

  private CompletableFuture<Void> raise(String note, long value) {
    List<Change> changes = notes.raise(note, value);
    return changes.isEmpty() ? CompletableFuture.completedFuture(null) : commit(changes);
  }

  /** The refusal is stored, since a primary that feeds another standby would seem to catch up. */
  private void refuse() {
    if (!refuses) {
      refuses = true;
      feeds.values().forEach(Feed::stop);
      LogEvents.of("standby.primary_set_back").error("Not following: {}", SET_BACK);
      Futures.logExpectedFailure(
          raise(SiteNotes.REFUSED_TERM, site.role().term()), "store a standby's refusal");
    }
  }

  void advance() {
    if (refuses) {
      return;
    }
    long nowMs = site.nowMs();
    long intervalMs = round == null ? DESCRIBE_INTERVAL_MS : Feed.BUSY_INTERVAL_MS;
    if (!describing && Math.abs(nowMs - describedMs) >= intervalMs) {
      describing = true;
      describedMs = nowMs;
      Futures.whenDone(
          followTopology(nowMs),
          (done, failure) -> {
            describing = false;
            topologyError = failure == null ? "" : StandbyFailure.reasonOf(failure);
          });
    }
    for (Feed feed : feeds.values().stream().filter(Feed::isNeedless).toList()) {
      feed.stop();
      feeds.remove(feed.ends);
    }
    int busy = (int) feeds.values().stream().filter(Feed::isBusy).count();
    int batchBytes =
        Math.max(MIN_BATCH_BYTES, Math.min(MAX_BATCH_BYTES, ALL_BATCHES_BYTES / Math.max(1, busy)));
    long watch = advanceRound(nowMs);
    Moment all = deleted.values().stream().reduce(topologyWhole, Moment::earlier);
    for (Feed feed : feeds.values()) {
      feed.advance(batchBytes, watch);
      all = all.earlier(feed.whole);
    }
    if (all.askedMs() != 0 && unfollowed == null) {
      whole = all;
      erasures.advance(whole, feeds.values());
    }
  }

  /** Returns the watch of the round that is under way, or zero. */
  private long advanceRound(long nowMs) {
    Moment received =
        feeds.values().stream().map(feed -> feed.received).reduce(topologyWhole, Moment::earlier);
    if (round != null) {
      lastWatch = round.watch;
      if (unfollowed != null || round.isBroken(feeds.values())) {
        round = null;
      } else if (round.advance(nowMs, received.askedMs())) {
        topology.release(round.deleted);
        round = null;
      }
    }
    if (round == null
        && unfollowed == null
        && feeds.values().stream().allMatch(Feed::hasBegun)
        && (!deleted.isEmpty() || feeds.values().stream().anyMatch(Feed::awaitsRelease))) {
      round = new Round(feeds.values(), Set.copyOf(deleted.keySet()), lastWatch + 1);
    }
    return round == null ? 0 : round.watch;
  }

  private CompletableFuture<Void> followTopology(long askedMs) {
    // If no answer comes, the next must be complete.
    var question = new SiteMessage.Describe(!hasDescription, notes.get(SiteNotes.MARK));
    hasDescription = false;
    return primary
        .call(question, SiteMessage.class)
        .thenCompose(
            answer -> {
              if (answer instanceof SiteMessage.Described described && !refuses) {
                return take(described, askedMs);
              }
              refuse();
              return CompletableFuture.completedFuture(null);
            });
  }

  private CompletableFuture<Void> take(SiteMessage.Described described, long askedMs) {
    hasDescription = true;
    topology.take(described);
    erasures.hear(described.erased(), topologyWhole);
    return raise(SiteNotes.MARK, described.mark())
        .thenCompose(
            done ->
                topology.isDue()
                    ? setAsideOwn().thenCompose(kept -> topology.match()).thenRun(this::assignFeeds)
                    : CompletableFuture.completedFuture(null))
        .thenRun(
            () ->
                topologyWhole =
                    described.atMs() == 0 ? topologyWhole : new Moment(askedMs, described.atMs()))
        .thenCompose(
            done -> raise(SiteNotes.WHOLE_TERM, whole.askedMs() == 0 ? 0 : site.role().term()))
        .thenCompose(done -> storeMoment());
  }

  private CompletableFuture<Void> setAsideOwn() {
    if (site.role().salt() == salt) {
      return CompletableFuture.completedFuture(null);
    } else if (!board.hasNoClientsSince(site.role().revision())) {
      // What they still published would come too late to be kept.
      throw new StandbyFailure("this site is still closing its clients");
    }
    return topology
        .keepOwn()
        .thenCompose(
            kept ->
                new KeptMessages(site, primary, shards, this::commit).setAside(topology.queues()))
        .thenCompose(
            done ->
                changeRole(
                    own -> own.as(own.kind(), own.sinceMs()).in(own.family(), own.term(), salt)));
  }

  private CompletableFuture<Void> storeMoment() {
    long sinceMs = site.role().sinceMs();
    return whole.askedMs() == 0 || (whole.askedMs() - sinceMs < STORE_INTERVAL_MS && sinceMs != 0)
        ? CompletableFuture.completedFuture(null)
        : changeRole(own -> own.as(own.kind(), whole.askedMs()));
  }

  private CompletableFuture<Void> changeRole(UnaryOperator<SiteRole> change) {
    return site.changeRole(own -> own.isStandby() && !stopped ? change.apply(own) : own);
  }

  private void assignFeeds() {
    Map<Feed.Ends, Map<Long, Queue>> assigned = new LinkedHashMap<>();
    deleted.keySet().retainAll(topology.lingering());
    topology.lingering().forEach(id -> deleted.computeIfAbsent(id, this::lastWhole));
    Set<Long> known = atPrimary;
    atPrimary = new HashSet<>();
    unfollowed = null;
    for (QueueDefinition source : topology.queues()) {
      atPrimary.add(source.id());
      Queue own = site.topology().queue(source.id());
      if (own == null || source.move() != null || own.definition().move() != null) {
        unfollowed = source;
      } else {
        assigned
            .computeIfAbsent(
                new Feed.Ends(source.shard(), own.definition().shard()),
                first -> new LinkedHashMap<>())
            .put(own.id(), own);
      }
    }
    assigned
        .keySet()
        .forEach(
            ends ->
                feeds.computeIfAbsent(
                    ends, first -> new Feed(site, primary, shards, ends, this::refuse)));
    feeds.forEach(
        (ends, feed) ->
            feed.setQueues(
                assigned.getOrDefault(ends, Map.of()),
                atPrimary::contains,
                id -> known.contains(id) ? Moment.NEVER : topologyWhole));
    topology.notePlaces(
        feeds.values().stream().filter(feed -> !feed.isNeedless()).map(feed -> feed.ends).toList());
  }

  private Moment lastWhole(long queueId) {
    return feeds.values().stream()
        .filter(feed -> feed.follows(queueId))
        .map(feed -> feed.whole)
        .findAny()
        .orElse(whole)
        .earlier(topologyWhole);
  }

  /** Whether it has all that a paused primary had at some time after this one. */
  boolean isSettledAfter(long timeMs) {
    return whole.askedMs() > timeMs
        && feeds.values().stream().allMatch(feed -> feed.settledMs > timeMs);
  }

  Progress progress() {
    SiteRole own = site.role();
    long lagMs =
        whole.askedMs() == 0
            ? board.of(own.name()).lagMs()
            : Math.max(0, site.nowMs() - whole.askedMs());
    long erasedAsOfMs = erasures.erasedAsOfMs();
    if (refuses) {
      return new Progress(own.name(), Progress.State.DOWN, lagMs, erasedAsOfMs, SET_BACK);
    }
    boolean follows = whole.askedMs() != 0 && own.sinceMs() != 0 && lagMs < FOLLOWING_WITHIN_MS;
    String error =
        unfollowed != null
            ? unfollowed.describe()
                + " is moving between nodes, and is copied afresh once it has arrived"
            : feeds.values().stream()
                .map(feed -> feed.error)
                .filter(text -> !text.isEmpty())
                .findAny()
                .orElse(topologyError);
    return new Progress(
        own.name(),
        follows ? Progress.State.FOLLOWING : Progress.State.COPYING,
        lagMs,
        erasedAsOfMs,
        error);
  }

  void stop() {
    stopped = true;
    feeds.values().forEach(Feed::stop);
    shards.close();
  }
}
