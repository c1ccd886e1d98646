package dev.warren.queues.erasure;

import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.Placeholders;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Claim;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.ErasedKeys;
import dev.warren.queues.state.Erasure;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.OldestMessages;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.Sweeps;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Searches all of a shard's queues for the messages of erasures, a little in each step, and removes
 * them whoever holds them. Requests that wait together share one search. Messages that arrive
 * meanwhile are checked as they come, and after a failover the request comes again.
 */
public final class Sweeper {
  private static final long BYTES_PER_STEP = 4 << 20;

  /** What reading a message costs apart from its size. */
  private static final long BYTES_PER_MESSAGE = 1 << 10;

  private static final int REMOVED_AT_ONCE = 1 << 16;

  private record Asked(ShardClient client, Request.Sweep request) {}

  /** One search, for several requests. */
  private static final class Search {
    final List<Asked> asked;
    final List<Erasure> erasures;
    final ErasedKeys toRemove;
    final List<ErasedKeys> toCount;
    final Deque<QueueState> queues;

    /** What has been found in the first of those queues, and not yet dealt with. */
    final Map<Erasure, List<Long>> found = new LinkedHashMap<>();

    /** What dry runs have found. It is stored at the end, so that no failover counts it twice. */
    final Map<Erasure, List<Sweeps.Found>> counted = new HashMap<>();

    /**
     * The last erased letter in each outbox. Letters are numbered, so they must go, to be dropped
     * on arrival.
     */
    final Map<QueueState, Long> lastLetters = new HashMap<>();

    long @Nullable [] ends;
    long lastId = Request.Browse.FROM_THE_START;
    int matches;

    Search(List<Asked> asked, List<Erasure> erasures, Collection<QueueState> queues) {
      this.asked = asked;
      this.erasures = erasures;
      this.toRemove = new ErasedKeys(erasures.stream().filter(each -> !each.dryRun()).toList());
      this.toCount =
          erasures.stream()
              .filter(Erasure::dryRun)
              .map(each -> new ErasedKeys(List.of(each)))
              .toList();
      this.queues = new ArrayDeque<>(erasures.isEmpty() ? List.of() : queues);
    }
  }

  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final DropCounts drops;
  private final LiveQueues liveQueues;
  private final List<Asked> waiting = new ArrayList<>();
  private final List<Search> awaitingOutboxes = new ArrayList<>();
  private @Nullable Search current;

  public Sweeper(
      ShardState state,
      Commands commands,
      Commits commits,
      DropCounts drops,
      LiveQueues liveQueues) {
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.drops = drops;
    this.liveQueues = liveQueues;
  }

  public void begin(ShardClient client, Request.Sweep request) {
    waiting.add(new Asked(client, request));
  }

  /** Whether it has work that need not wait. */
  public boolean isBusy() {
    return current != null || !waiting.isEmpty();
  }

  public void advance() {
    if (current == null && !waiting.isEmpty()) {
      List<Long> excepted = waiting.get(0).request.exceptQueues();
      List<Asked> together =
          waiting.stream().filter(each -> each.request.exceptQueues().equals(excepted)).toList();
      waiting.removeIf(each -> each.request.exceptQueues().equals(excepted));
      List<Erasure> erasures =
          together.stream()
              .flatMap(each -> each.request.erasures().stream())
              .distinct()
              .filter(this::isUnfinished)
              .toList();
      Set<Long> skipped = Set.copyOf(excepted);
      current =
          new Search(
              together,
              erasures,
              state.queues().stream().filter(queue -> !skipped.contains(queue.id())).toList());
    }
    if (current != null && searchSome(current)) {
      awaitingOutboxes.add(current);
      current = null;
    }
    if (!awaitingOutboxes.isEmpty()) {
      awaitingOutboxes.removeIf(this::finish);
    }
  }

  private boolean isUnfinished(Erasure erasure) {
    return !state.sweeps().of(erasure).isFinished();
  }

  /** Returns whether every queue has been searched. */
  private boolean searchSome(Search search) {
    for (long bytes = 0;
        bytes < BYTES_PER_STEP && !search.queues.isEmpty();
        bytes += BYTES_PER_MESSAGE) {
      QueueState queue = search.queues.getFirst();
      if (search.ends == null) {
        search.ends = concerns(search, queue) ? queue.ends() : new long[0];
      }
      Entry entry = queue.after(search.lastId, search.ends);
      if (entry == null || search.matches >= REMOVED_AT_ONCE) {
        dealWithFound(search, queue);
      }
      if (entry == null) {
        search.queues.removeFirst();
        search.ends = null;
        search.lastId = Request.Browse.FROM_THE_START;
      } else {
        search.lastId = entry.id();
        bytes += examine(search, queue, entry);
      }
    }
    return search.queues.isEmpty();
  }

  private boolean concerns(Search search, QueueState queue) {
    LiveQueue live = liveQueues.get(queue.id());
    return live == null
        ? queue.id() <= QueueState.PARKING_ID
        : search.erasures.stream().anyMatch(each -> each.vhost().equals(live.definition.vhost()));
  }

  /** Returns how many bytes it has read. */
  private int examine(Search search, QueueState queue, Entry entry) {
    Message message =
        entry.bodySize() > Message.CHUNK_BYTES
            ? OldestMessages.withoutLargeBody(entry)
            : state.message(entry);
    if (queue.id() < QueueState.PARKING_ID) {
      if (search.toRemove.covers(null, message)) {
        search.lastLetters.put(queue, entry.id());
      }
    } else {
      LiveQueue live = liveQueues.get(queue.id());
      String vhost = live == null ? message.notes().text(Notes.VHOST) : live.definition.vhost();
      note(search, search.toRemove.coverOf(vhost, message), entry);
      search.toCount.forEach(keys -> note(search, keys.coverOf(vhost, message), entry));
    }
    return message.blockSize();
  }

  private static void note(Search search, @Nullable Erasure cover, Entry entry) {
    if (cover != null) {
      search.found.computeIfAbsent(cover, first -> new ArrayList<>()).add(entry.id());
      search.matches++;
    }
  }

  private void dealWithFound(Search search, QueueState queue) {
    search.found.forEach(
        (erasure, found) -> {
          long[] ids =
              found.stream()
                  .mapToLong(Long::longValue)
                  .filter(id -> queue.find(id) != null)
                  .toArray();
          // A placeholder stands for a message that is counted in another shard.
          Claim move = queue.claim(Claim.MOVE);
          Sweeps.Found count =
              new Sweeps.Found(
                  queue.id(),
                  Arrays.stream(ids)
                      .filter(id -> move == null || move.numberOf(id) == null)
                      .count());
          if (erasure.dryRun()) {
            search.counted.computeIfAbsent(erasure, first -> new ArrayList<>()).add(count);
          } else if (ids.length > 0) {
            remove(erasure, queue, ids);
            commands.swept(erasure, List.of(count), false);
            drops.add(DropReason.ERASED, count.messages());
          }
        });
    search.found.clear();
    search.matches = 0;
  }

  private void remove(Erasure erasure, QueueState queue, long[] ids) {
    commands.remove(queue.id(), ids);
    LiveQueue live = liveQueues.get(queue.id());
    if (live != null) {
      String keyHeader = live.settings.keyHeader();
      if (live.isStream()
          && keyHeader != null
          && (!keyHeader.equals(erasure.header()) || erasure.origin() != null)) {
        commands.reindex(queue.id());
      }
      Placeholders.recount(live);
      liveQueues.changed(live);
    }
  }

  /** Commits the sweeps and answers, unless an outbox still holds an erased letter. */
  private boolean finish(Search search) {
    search.lastLetters.entrySet().removeIf(last -> last.getKey().find(last.getValue()) == null);
    if (!search.lastLetters.isEmpty()) {
      return false;
    }
    for (Erasure erasure : search.erasures) {
      if (isUnfinished(erasure)) {
        List<Sweeps.Found> found = new ArrayList<>(search.counted.getOrDefault(erasure, List.of()));
        found.add(new Sweeps.Found(Sweeps.TRAIL, eraseFromTrail(erasure)));
        commands.swept(erasure, found, true);
      }
    }
    for (Asked asked : search.asked) {
      List<Sweeps.Sweep> sweeps =
          asked.request.erasures().stream().map(state.sweeps()::of).toList();
      if (sweeps.stream().allMatch(Sweeps.Sweep::isFinished)) {
        asked.client.tell(new Event.Swept(asked.request.ticket(), sweeps), commits.awaitCommit());
      } else {
        // An earlier outcome has been forgotten since the search began.
        waiting.add(asked);
      }
    }
    return true;
  }

  private long eraseFromTrail(Erasure erasure) {
    KeyHash key = new KeyHash(erasure.keyHash(), 0);
    if (!erasure.dryRun()) {
      return commands
          .trail()
          .erase(erasure.vhost(), erasure.header(), key, erasure.cutoffMs(), erasure::reaches);
    }
    Map<String, Long> byExchange =
        state.trail().count(erasure.vhost(), erasure.header(), key.tag(), erasure.cutoffMs());
    return byExchange.entrySet().stream()
        .filter(each -> erasure.reaches(each.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }
}
