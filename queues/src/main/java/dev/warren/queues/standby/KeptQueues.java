package dev.warren.queues.standby;

import dev.warren.concurrent.Futures;
import dev.warren.queues.admission.Admission;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.lifecycle.QueueLifecycle;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.FeedCursor;
import dev.warren.queues.state.ReplacedCopy;
import dev.warren.queues.state.ShardState;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves messages that only this site may have into queues that are kept for the operator: those
 * that a former primary's successor never had, and each {@link ReplacedCopy} that cannot be
 * dropped.
 */
public final class KeptQueues {
  private static final int BYTES_AT_ONCE = 1 << 20;

  private final String ownShard;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final DiskSpace disk;
  private final Executor executor;
  private final LiveQueues liveQueues;
  private final Admission admission;
  private final QueueLifecycle lifecycle;
  private List<ReplacedCopy> copies = List.of();
  private boolean declaring;
  private boolean busy;

  public KeptQueues(
      String ownShard,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      DiskSpace disk,
      Executor executor,
      LiveQueues liveQueues,
      Admission admission,
      QueueLifecycle lifecycle) {
    this.ownShard = ownShard;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.disk = disk;
    this.executor = executor;
    this.liveQueues = liveQueues;
    this.admission = admission;
    this.lifecycle = lifecycle;
    findCopies();
  }

  void findCopies() {
    copies = ReplacedCopy.allIn(state);
    busy = !copies.isEmpty();
  }

  boolean isCopy(long storedId) {
    return copies.stream().anyMatch(copy -> copy.messages().id() == storedId);
  }

  /** Whether it has work that need not wait. */
  boolean isBusy() {
    return busy;
  }

  /** Takes the next step with the first copy that no feed will drop. */
  void advance() {
    busy = false;
    for (int i = 0; i < copies.size() && !declaring; i++) {
      ReplacedCopy copy = copies.get(i);
      DeclaredQueue queue = catalog.queue(copy.queueId());
      if (queue == null || copy.messages().messages() == 0) {
        copy.drop(state, commands);
        findCopies();
        return;
      } else if (copy.lost()
          || !catalog.isStandby()
          || !queue.definition().shard().equals(ownShard)) {
        keepSome(copy, queue.definition());
        return;
      }
    }
  }

  private void keepSome(ReplacedCopy copy, QueueDefinition of) {
    // A new leader finds the same queue.
    long keptId = copy.messages().id() ^ 1;
    LiveQueue kept = lifecycle.find(keptId);
    if (kept != null) {
      busy = moveSome(copy.messages()::firstReady, kept);
    } else {
      declaring = true;
      Futures.logFailure(
          catalog
              .declareKeptQueue(keptId, of.on(ownShard))
              .whenCompleteAsync((done, failure) -> declaring = false, executor),
          "declare a queue for kept messages");
    }
  }

  /** Returns null if the messages cannot be moved now. */
  Event.@Nullable Status setAside(Request.SetAside request) {
    FeedCursor promoted = request.promoted();
    LiveQueue queue = lifecycle.find(promoted.queueId());
    Supplier<@Nullable Entry> lacked =
        () -> queue == null ? null : promoted.firstLackedOf(queue.state, request.salt());
    if (request.keptId() != 0) {
      LiveQueue kept = lifecycle.find(request.keptId());
      if (kept == null || !moveSome(lacked, kept)) {
        return null;
      }
    }
    return new Event.Status(request.ticket(), lacked.get() == null ? 0 : 1, 0, 0);
  }

  /** Returns false if the disk is full. */
  private boolean moveSome(Supplier<@Nullable Entry> next, LiveQueue kept) {
    liveQueues.changed(kept);
    Entry entry;
    for (long bytes = 0; bytes < BYTES_AT_ONCE && (entry = next.get()) != null; ) {
      if (!disk.take(entry.storedSize())) {
        return false;
      }
      bytes += entry.storedSize();
      move(entry, kept);
    }
    return true;
  }

  private void move(Entry entry, LiveQueue kept) {
    Message stored = state.message(entry);
    if (!admission.dropsErased(kept.definition.vhost(), stored)) {
      ByteBuf block =
          Unpooled.buffer(stored.blockSize())
              .writeBytes(stored.bytes(), stored.start(), stored.blockSize());
      commands.store(new Message(block, 0, stored.largeBody()));
      commands.enqueue(kept.id(), 0, true, Entry.NEVER);
    }
    commands.remove(entry);
    stored.releaseLargeBody();
  }
}
