package dev.warren.queues.state;

import dev.warren.queues.definition.QueueDefinition;
import dev.warren.storage.Journal;
import dev.warren.storage.Position;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Copies the intact messages of a salvaged shard, with their metadata, to an empty journal. */
final class SalvageWriter {
  private static final long BYTES_BETWEEN_SYNCS = 256 << 20;

  private final SalvagedQueues salvaged;
  private final Journal journal;
  private final ShardState state;
  private final Commands commands;
  private long storedPosition = -1;
  private long syncedBytes;

  SalvageWriter(SalvagedQueues salvaged, Journal journal, int residentEntries) {
    this.salvaged = salvaged;
    this.journal = journal;
    this.state = ShardState.recover(journal, residentEntries, () -> true);
    this.commands = new Commands(journal, state);
  }

  void run(List<QueueState> queues) throws IOException {
    // Copy in order of position, so that a body that many queues share is again stored once.
    PriorityQueue<Entry> heads = new PriorityQueue<>(Comparator.comparingLong(Entry::position));
    for (QueueState queue : queues) {
      queue.subqueues().stream()
          .map(subqueue -> subqueue.firstFrom(0))
          .filter(Objects::nonNull)
          .forEach(heads::add);
    }
    for (Entry entry = heads.poll(); entry != null; entry = heads.poll()) {
      copy(entry);
      Entry next = entry.subqueue().firstFrom(entry.sequence() + 1);
      if (next != null) {
        heads.add(next);
      }
    }
    queues.forEach(this::copyMetadata);
    copyShard(queues);
    // Not all of this is in commands, so only the checkpoint makes it whole.
    journal.checkpointNow(state.snapshot());
  }

  private void copy(Entry entry) throws IOException {
    if (entry.position() != storedPosition) {
      for (long chunk : salvaged.state.bodies.chunksOf(entry)) {
        commands.copy(Opcode.CHUNK, salvaged.segments.verified(chunk), Position.offset(chunk));
      }
      storedPosition = entry.position();
      ByteBuf bytes = salvaged.segments.verified(storedPosition);
      commands.copy(Opcode.MESSAGE, bytes, Position.offset(storedPosition));
    }
    QueueState queue = state.queue(entry.queueId());
    int priority = entry.subqueue().priority;
    keepSequence(queue, priority, entry.sequence());
    if (entry.subqueue().queue.isStream()) {
      commands.append(queue.id, Math.max(entry.timeMs(), queue.stream().lastTimeMs()), entry.key());
    } else {
      commands.enqueue(queue.id, priority, true, entry.deadlineMs());
      if (!entry.failures().equals(Failures.NONE) || entry.notBeforeMs() != 0) {
        commands.failed(queue.newest(priority), entry.failures(), entry.notBeforeMs());
      }
    }
    state.spill(() -> true);
    // A journal keeps each segment's file open until it is synced.
    if (journal.appendedBytes() > syncedBytes + BYTES_BETWEEN_SYNCS) {
      syncedBytes = journal.appendedBytes();
      journal.endGroup();
      journal.syncNow();
    }
  }

  /**
   * Keeps a message's sequence. An outbox is renumbered without gaps instead, since it sends
   * consecutive runs.
   */
  private void keepSequence(QueueState queue, int priority, long sequence) {
    if (!isOutbox(queue) || queue.messages() == 0) {
      queue.subqueue(priority).skipTo(sequence);
    }
  }

  private static boolean isOutbox(QueueState queue) {
    return queue.id < 0;
  }

  private void copyMetadata(QueueState from) {
    QueueState to = state.queue(from.id);
    for (Subqueue subqueue : from.subqueues()) {
      keepSequence(to, subqueue.priority, subqueue.nextSequence());
      to.subqueue(subqueue.priority).deliveredMark =
          salvaged.hasGaps() ? subqueue.nextSequence() : subqueue.deliveredMark;
    }
    for (Claim claim : from.claims()) {
      Claim copy = to.openClaim(claim.link);
      pipe(claim::write, copy::read);
      copy.numbers.keySet().removeIf(id -> to.find(id) == null);
    }
    if (from.isStream()) {
      commands.retain(to.id, from.stream().retainedFrom());
      from.stream()
          .consumerOffsets()
          .forEach(
              (name, consumerOffset) -> commands.setConsumerOffset(to.id, name, consumerOffset));
    }
    if (from.remembersIds() && salvaged.damage(from.id).mayKeepIds()) {
      pipe(from.recentIds()::write, to.recentIds()::read);
    }
  }

  private void copyShard(List<QueueState> queues) {
    pipe(salvaged.state.senders()::write, state.senders()::read);
    pipe(salvaged.state.answers()::write, state.answers()::read);
    pipe(salvaged.state.erasures()::write, state.erasures()::read);
    if (salvaged.hasGaps()) {
      state.erasures().tag();
    }
    // Under the old identity, a renumbered letter could be taken for one that has arrived.
    boolean renumbered =
        salvaged.hasGaps()
            || queues.stream().anyMatch(q -> isOutbox(q) && salvaged.damage(q.id).lost > 0);
    commands.identify(renumbered ? QueueDefinition.newId() : salvaged.state.identity());
  }

  private static void pipe(Consumer<ByteBuf> write, Consumer<ByteBuf> read) {
    ByteBuf bytes = Unpooled.buffer();
    write.accept(bytes);
    read.accept(bytes);
  }
}
