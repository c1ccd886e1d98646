package dev.warren.queues.standby;

import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.lifecycle.QueueLifecycle;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.FeedCursor;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.Staging;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Serves a shard's requests about standby sites, at either end. While its site is not the primary
 * the shard is <em>passive</em>: it delivers, expires, and trims nothing.
 */
public final class ShardStandby {
  /** How often a passive shard looks whether it has been promoted, if nothing else wakes it. */
  public static final long PASSIVE_STEP_MS = 250;

  private final String ownShard;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commits commits;
  private final KeptQueues kept;
  private final QueueLifecycle lifecycle;
  private final Exports exports;
  private final Imports imports;
  private boolean passive;

  public ShardStandby(
      String ownShard,
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      Commits commits,
      DiskSpace disk,
      LiveQueues liveQueues,
      QueueLifecycle lifecycle,
      KeptQueues kept) {
    this.ownShard = ownShard;
    this.catalog = catalog;
    this.state = state;
    this.commits = commits;
    this.kept = kept;
    this.lifecycle = lifecycle;
    exports = new Exports(clock, state, commands);
    imports = new Imports(state, commands, disk, liveQueues);
    passive = catalog.isPassive();
  }

  public boolean isPassive() {
    return passive;
  }

  /** Whether a stored queue that is not declared holds what a standby still needs. */
  public boolean needs(long storedId) {
    return kept.isCopy(storedId)
        || (passive && catalog.queue(Staging.counterpartOf(storedId)) != null);
  }

  /** Whether it has work that need not wait. */
  public boolean isBusy() {
    return kept.isBusy();
  }

  public void advance() {
    kept.advance();
  }

  /** Acts on the site's role. */
  public void followRole() {
    if (catalog.isPassive() != passive) {
      passive = !passive;
      if (!passive) {
        imports.end();
        lifecycle.reactivateAll();
      }
    }
  }

  /** A queue that begins to move leaves its feeds, since it is in two shards until that ends. */
  public void define(DeclaredQueue queue) {
    if (!isSettledHere(queue)) {
      exports.remove(queue.id());
      imports.remove(queue.id());
    }
  }

  public void forget(long queueId) {
    imports.remove(queueId);
  }

  public void sweep() {
    exports.dropIdle();
  }

  public void serve(ShardClient client, Request.ForStandby request) {
    Event.Answer answer = answer(request);
    client.tell(
        answer == null ? new Event.Refused(request.ticket(), Event.Refusal.GONE) : answer,
        commits.awaitCommit());
  }

  private Event.@Nullable Answer answer(Request.ForStandby request) {
    if (request instanceof Request.Export export) {
      return export(export);
    } else if (request instanceof Request.FindCursors find) {
      Request.FeedStep step = find.step();
      if (step == null) {
        return new Event.Cursors(
            find.ticket(),
            find.queueIds().stream()
                .filter(this::has)
                .map(id -> FeedCursor.atPromotion(state, id))
                .toList());
      } else if (passive && find.queueIds().stream().allMatch(this::has)) {
        exports.dropAll();
        return imports.add(find, step);
      }
    } else if (passive && request instanceof Request.Import batch) {
      Event.Imported imported = imports.apply(batch);
      if (imported == null || imported.held()) {
        kept.findCopies();
      }
      return imported;
    } else if (passive && request instanceof Request.Release release) {
      return imports.release(release);
    } else if (passive && request instanceof Request.SetAside setAside) {
      return kept.setAside(setAside);
    }
    return null;
  }

  private Event.@Nullable Answer export(Request.Export request) {
    Set<Long> absent = new HashSet<>();
    List<FeedCursor> ahead = new ArrayList<>();
    for (FeedCursor cursor : request.added()) {
      if (!has(cursor.queueId())) {
        absent.add(cursor.queueId());
      } else if (cursor.provesLoss(state, request.salt())) {
        ahead.add(cursor);
      }
    }
    // A standby that has more than this shard remembers sending gets its cursors back.
    return ahead.isEmpty()
        ? exports.export(request, absent, passive)
        : new Event.Cursors(request.ticket(), ahead);
  }

  private boolean has(long queueId) {
    DeclaredQueue queue = catalog.queue(queueId);
    return queue != null && isSettledHere(queue) && lifecycle.find(queueId) != null;
  }

  private boolean isSettledHere(DeclaredQueue queue) {
    QueueDefinition now = queue.definition();
    return now.move() == null && now.shard().equals(ownShard);
  }
}
