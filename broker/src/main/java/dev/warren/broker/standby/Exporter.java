package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;

/** Answers one standby's questions about this site's topology and queues. */
final class Exporter {
  private static final int MAX_BATCH_BYTES = 4 << 20;

  /** After describing a large topology, it rests for this many times as long. */
  private static final int REST_FACTOR = 5;

  private final Site site;
  private final ShardCalls shards;
  private final SiteNotes notes;

  /** A feed may outlast its shard's last queue. */
  private final Set<String> describedShards = new HashSet<>();

  private Set<Change> described = Set.of();
  private long describedVersion = -1;
  private long notBeforeMs;

  Exporter(Site site) {
    this.site = site;
    this.notes = new SiteNotes(site);
    this.shards = new ShardCalls(site);
  }

  CompletableFuture<SiteMessage> describe(SiteMessage.Describe question) {
    long term = site.role().term();
    if (!question.first()) {
      return describeChanges(term);
    }
    described = Set.of();
    describedVersion = -1;
    notBeforeMs = 0;
    return notes
        .catchUp()
        .thenCompose(
            done ->
                question.mark() > notes.markIn(term)
                    ? CompletableFuture.completedFuture(new SiteMessage.SetBack())
                    : describeChanges(term));
  }

  /** The answer's {@code atMs} is zero if there are changes that it does not describe yet. */
  private CompletableFuture<SiteMessage> describeChanges(long term) {
    long nowMs = site.nowMs();
    long version = site.topology().version();
    if (version == describedVersion || nowMs < notBeforeMs) {
      return CompletableFuture.completedFuture(
          new SiteMessage.Described(
              version == describedVersion ? nowMs : 0, 0, false, List.of(), List.of(), List.of()));
    }
    Set<Change> before = described;
    Set<Change> now = TopologyCopy.shared(site.topology());
    now.removeIf(site.topology()::isTransient);
    described = now;
    boolean complete = describedVersion < 0;
    describedVersion = version;
    now.stream()
        .flatMap(Change::addedQueue)
        .map(QueueDefinition::shard)
        .forEach(describedShards::add);
    List<Change> added = now.stream().filter(change -> !before.contains(change)).toList();
    List<Change> removed = before.stream().filter(change -> !now.contains(change)).toList();
    notBeforeMs = nowMs + Math.min(5_000, REST_FACTOR * (site.nowMs() - nowMs));
    List<SiteMessage.Removed> erased = erased();
    CompletableFuture<Void> marked =
        added.isEmpty() && removed.isEmpty()
            ? CompletableFuture.completedFuture(null)
            : notes.advanceMark(term);
    return marked.thenApply(
        done ->
            new SiteMessage.Described(nowMs, notes.markIn(term), complete, added, removed, erased));
  }

  private List<SiteMessage.Removed> erased() {
    return site.topology().erasures().running().stream()
        .filter(record -> !record.erasure().dryRun())
        .map(
            record ->
                new SiteMessage.Removed(
                    record.erasure().id(),
                    record.parts().stream()
                        .filter(part -> part.place().equals(ErasureRecord.QUEUES))
                        .count()))
        .filter(removed -> removed.nodes() > 0)
        .toList();
  }

  CompletableFuture<SiteMessage> ask(SiteMessage.AskShard question) {
    LongFunction<Request.ForStandby> own;
    if (!describedShards.contains(question.shard())) {
      return CompletableFuture.completedFuture(
          new SiteMessage.ShardAnswer(new Event.Refused(0, Event.Refusal.GONE)));
    } else if (question.request() instanceof Request.Export export) {
      int maxBytes = Math.max(1, Math.min(MAX_BATCH_BYTES, export.maxBytes()));
      own =
          ticket ->
              new Request.Export(
                  ticket,
                  export.step(),
                  export.added(),
                  site.role().salt(),
                  maxBytes,
                  export.watch());
    } else if (question.request() instanceof Request.FindCursors find) {
      own = ticket -> new Request.FindCursors(ticket, null, find.queueIds());
    } else {
      throw new StandbyFailure("a standby can only read the primary's queues");
    }
    return shards.ask(question.shard(), own).thenApply(SiteMessage.ShardAnswer::new);
  }

  void close() {
    shards.close();
  }
}
