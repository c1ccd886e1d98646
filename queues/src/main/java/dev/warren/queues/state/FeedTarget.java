package dev.warren.queues.state;

import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Message;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The standby's end of a feed: it turns the batches of a {@link FeedSource} into commands. Messages
 * keep their ids. Until a batch is whole they go to a {@link Staging} queue, so a queue only ever
 * goes from one state that the primary had to a later one.
 */
public final class FeedTarget {
  private final ShardState state;
  private final Commands commands;
  private final LongPredicate isFed;

  /**
   * The queues that have taken a message from elsewhere, so that their ids are no longer the
   * primary's.
   */
  private final Set<Long> diverged = new HashSet<>();

  private final DeferredRemovals deferred = new DeferredRemovals();

  private final List<ByteBuf> chunks = new ArrayList<>();

  /** The last message of the batch, until a queue has needed it. */
  private @Nullable ByteBuf unstored;

  private final FollowedErasures erasures;

  /** The copies that may be dropped once the batch of that number is released. */
  private final Map<ReplacedCopy, Long> replaced = new LinkedHashMap<>();

  private long batch;
  private boolean held;

  /** Whether the selected stream has lost a record that was its key's newest. */
  private boolean lostNewest;

  /** Batches may still name queues that have left the feed, which {@code isFed} tells apart. */
  public FeedTarget(ShardState state, Commands commands, LongPredicate isFed) {
    this.state = state;
    this.commands = commands;
    erasures = new FollowedErasures(commands);
    ReplacedCopy.allIn(state).stream()
        .filter(copy -> !copy.lost())
        .forEach(copy -> replaced.put(copy, 0L));
    this.isFed = isFed.and(id -> diverged.isEmpty() || !diverged.contains(id));
  }

  /**
   * Applies a batch, and tells {@code changed} of each queue that it has brought up to date.
   * Returns false if the feed must begin again.
   */
  public boolean apply(ByteBuf in, long number, LongConsumer changed) {
    batch = number;
    held = false;
    boolean whole = in.readBoolean();
    QueueState selected = null;
    while (in.isReadable()) {
      byte op = in.readByte();
      switch (op) {
        case FeedOp.QUEUE -> begin(in, whole);
        case FeedOp.CHUNK -> {
          if (in.readShort() == 0) {
            chunks.clear();
          }
          chunks.add(readBlock(in));
        }
        case FeedOp.MESSAGE -> unstored = readBlock(in);
        case FeedOp.ENTRY -> add(in);
        case FeedOp.REPLACE -> replace(in.readLong(), in.readLong());
        case FeedOp.SELECT -> {
          long id = in.readLong();
          lostNewest = false;
          selected = !isFed.test(id) ? null : whole ? state.queue(id) : Staging.of(state, id);
          if (whole && selected != null) {
            changed.accept(id);
          }
        }
        case FeedOp.PASSING -> {
          if (selected != null) {
            deferred.holdFor(selected.id, batch);
            held = true;
          }
        }
        case FeedOp.SENDER -> advanceSender(in.readLong(), in.readLong());
        case FeedOp.ERASURES ->
            erasures.heard(
                in.readLong(), Stream.generate(in::readLong).limit(in.readInt()).toList());
        default -> {
          Consumer<QueueState> change = readChange(op, in);
          // A link's claims must last as long as their messages, or those would get new numbers.
          boolean removes = op == FeedOp.GONE || op == FeedOp.HOLES || op == FeedOp.CLAIMS;
          if (selected != null && removes) {
            deferred.applyOrDefer(selected, change);
          } else if (selected != null) {
            change.accept(selected);
          }
        }
      }
    }
    unstored = null;
    erasures.scrub();
    return diverged.isEmpty() && !deferred.isFull();
  }

  /** Whether the last batch has put off removals, or replaced a queue's messages. */
  public boolean hasHeld() {
    return held;
  }

  /** Carries out what the batches up to this number have put off. */
  public void release(long number, LongConsumer changed) {
    for (long id : deferred.queueIds()) {
      if (isFed.test(id)) {
        deferred.release(state.queue(id), number);
        changed.accept(id);
      } else {
        deferred.forget(id);
      }
    }
    erasures.scrub();
    replaced.forEach(
        (copy, since) -> {
          if (since <= number) {
            copy.drop(state, commands);
          }
        });
    replaced.values().removeIf(since -> since <= number);
  }

  private static ByteBuf readBlock(ByteBuf in) {
    return in.readSlice(Blocks.size(in, in.readerIndex()));
  }

  private void begin(ByteBuf in, boolean whole) {
    long id = in.readLong();
    long history = in.readLong();
    long version = in.readLong();
    long erased = in.readLong();
    boolean fresh = in.readBoolean();
    if (!isFed.test(id)) {
      return;
    }
    QueueState staged = Staging.of(state, id);
    Origin before = (staged == null ? state.queue(id) : staged).origin;
    if (fresh || before == null) {
      Staging.discard(state, commands, id);
      deferred.forget(id);
      boolean isNew = before == null && state.queue(id).everEnqueued() == 0;
      // The files may hold what has been erased since an earlier copy.
      commands.setOrigin(
          Staging.counterpartOf(id),
          Origin.of(history, version, isNew ? erased : Origin.UNKNOWN_ERASURES, Origin.Use.FRESH));
    } else if (!before.replaces() && !state.queue(id).endsAsItsOriginSays()) {
      diverged.add(id);
    } else if (staged != null || !whole) {
      commands.setOrigin(
          Staging.counterpartOf(id), Origin.of(history, version, before.erasures(), before.use()));
    }
  }

  private void add(ByteBuf in) {
    long queueId = in.readLong();
    long id = in.readLong();
    long deadlineMs = in.readLong();
    long failures = in.readLong();
    long notBeforeMs = in.readLong();
    if (!isFed.test(queueId)) {
      return;
    }
    QueueState queue = state.queue(queueId);
    KeyHash key =
        queue.isStream() && notBeforeMs != 0 ? new KeyHash(failures, (int) notBeforeMs - 1) : null;
    if (key != null) {
      commands.tag();
    }
    QueueState target = Objects.requireNonNullElse(Staging.of(state, queueId), queue);
    advance(target, id);
    store();
    if (queue.isStream()) {
      commands.append(target.id, deadlineMs, key);
    } else {
      commands.enqueue(target.id, MessageId.priority(id), true, deadlineMs);
      if (failures != 0 || notBeforeMs != 0) {
        commands.failed(
            target.newest(MessageId.priority(id)), Failures.unpack(failures), notBeforeMs);
      }
    }
  }

  private void replace(long queueId, long id) {
    if (!isFed.test(queueId)) {
      return;
    }
    QueueState staged = Staging.of(state, queueId);
    Entry entry = staged == null ? null : staged.find(id);
    // During a fresh copy, the queue's own ids may mean other messages.
    if (entry == null && (staged == null || !Objects.requireNonNull(staged.origin).replaces())) {
      entry = state.queue(queueId).find(id);
    }
    if (entry != null) {
      store();
      commands.replace(entry);
    }
  }

  private void store() {
    ByteBuf message = unstored;
    if (message != null) {
      if (Message.bodySize(message, 0) > Message.CHUNK_BYTES) {
        chunks.forEach(chunk -> commands.copy(Opcode.CHUNK, chunk, 0));
        chunks.clear();
      }
      commands.copy(Opcode.MESSAGE, message, 0);
      unstored = null;
    }
  }

  private void advance(QueueState queue, long id) {
    if (queue.subqueue(MessageId.priority(id)).nextSequence() < MessageId.sequence(id)) {
      commands.advance(queue.id, id);
    }
  }

  /** Reads a part that is about the selected queue, and returns what it does to that. */
  private Consumer<QueueState> readChange(byte op, ByteBuf in) {
    switch (op) {
      case FeedOp.WHOLE -> {
        Origin origin = Origin.of(in.readLong(), in.readLong(), in.readLong(), Origin.Use.CURRENT);
        ByteBuf lanes = in.readSlice(in.readUnsignedShort() * 2 * Long.BYTES);
        return queue -> makeWhole(queue, origin, lanes);
      }
      case FeedOp.GONE -> {
        long first = in.readLong();
        long until = in.readLong();
        return queue -> remove(queue, first, until, sequence -> true);
      }
      case FeedOp.HOLES -> {
        long first = in.readLong();
        int count = in.readUnsignedShort();
        long[] holes = PageBits.read(in, count);
        long from = MessageId.sequence(first);
        return queue ->
            remove(
                queue,
                first,
                from + count,
                sequence -> PageBits.get(holes, (int) (sequence - from)));
      }
      case FeedOp.FAILED -> {
        long id = in.readLong();
        Failures failures = Failures.unpack(in.readLong());
        long notBeforeMs = in.readLong();
        return queue -> fail(queue.find(id), failures, notBeforeMs);
      }
      case FeedOp.CLAIMS -> {
        List<Claim> claims = Stream.generate(() -> readClaim(in)).limit(in.readInt()).toList();
        return queue -> setClaims(queue, claims);
      }
      case FeedOp.STREAM -> {
        boolean reindexed = in.readBoolean();
        long retainedFrom = in.readLong();
        Map<Octets, ConsumerOffset> offsets = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
          ConsumerOffset offset = ConsumerOffset.read(in);
          offsets.put(StreamState.readName(in), offset);
        }
        return queue -> {
          if (reindexed && lostNewest) {
            commands.reindex(queue.id);
          }
          setStream(queue, retainedFrom, offsets);
        };
      }
      case FeedOp.IDS -> {
        ByteBuf ids = in.readSlice(in.readInt() * FeedOp.ID_BYTES);
        return queue -> remember(queue, ids);
      }
      default -> throw new IllegalStateException("unknown part of a standby's batch: " + op);
    }
  }

  private void makeWhole(QueueState queue, Origin now, ByteBuf lanes) {
    QueueState staged = Staging.of(state, queue.id);
    Origin before = Objects.requireNonNull((staged == null ? queue : staged).origin);
    if (staged != null) {
      long replacedId = before.replaces() ? prepareReplacedCopy(queue, now) : 0;
      commands.adopt(queue.id, replacedId, before.replaces(), queue.isStream());
    }
    while (lanes.isReadable()) {
      long end = lanes.readLong();
      long mark = lanes.readLong();
      advance(queue, end);
      Subqueue subqueue = queue.subqueue(MessageId.priority(end));
      if (subqueue.deliveredMark != mark) {
        commands.markDelivered(subqueue, mark);
      }
    }
    List<Long> ends = queue.usedEnds();
    boolean passesOn =
        deferred.holds(queue.id) || (queue.origin != null && queue.origin.passesOn());
    commands.setOrigin(
        queue.id,
        new Origin(
            now.history(), now.version(), before.erasures(), now.use(), passesOn, ends, ends));
    if (before.erasures() != now.erasures()) {
      deferred.applyOrDefer(queue, same -> erasures.follow(same, now.erasures()));
    }
  }

  /**
   * Returns the id under which a queue's present messages stay for now, or zero if they need not.
   */
  private long prepareReplacedCopy(QueueState queue, Origin now) {
    boolean lost = queue.origin != null && !queue.origin.hasLineageOf(now);
    if (queue.messages() == 0 || (queue.isStream() && !lost)) {
      return 0;
    }
    long id = QueueDefinition.newId();
    commands.setOrigin(id, Origin.of(queue.id, 0, 0, lost ? Origin.Use.LOST : Origin.Use.REPLACED));
    if (!lost) {
      replaced.put(new ReplacedCopy(state.queue(id), queue.id, false), batch);
    }
    held = true;
    return id;
  }

  /**
   * Removes the chosen messages from this id up to that sequence, with one command for each run.
   */
  private void remove(QueueState queue, long firstId, long until, LongPredicate isGone) {
    Subqueue subqueue = queue.subqueue(MessageId.priority(firstId));
    long from = MessageId.sequence(firstId);
    for (Entry first; (first = subqueue.firstFrom(from)) != null && first.sequence() < until; ) {
      from = first.sequence();
      long start = from;
      for (Entry gone;
          from < until && isGone.test(from) && (gone = subqueue.find(from)) != null; ) {
        KeyHash key = queue.isStream() ? gone.key() : null;
        lostNewest |= key != null && queue.stream().isNewest(gone, key);
        from++;
      }
      if (from > start) {
        commands.remove(queue.id, first.id(), Math.toIntExact(from - start));
      } else {
        from++;
      }
    }
  }

  private void fail(@Nullable Entry entry, Failures failures, long notBeforeMs) {
    if (entry != null
        && (!entry.failures().equals(failures) || entry.notBeforeMs() != notBeforeMs)) {
      commands.failed(entry, failures, notBeforeMs);
    }
  }

  private static Claim readClaim(ByteBuf in) {
    Claim claim = new Claim(in.readLong());
    claim.read(in);
    return claim;
  }

  private void setClaims(QueueState queue, List<Claim> wanted) {
    for (Claim own : queue.claims()) {
      if (wanted.stream()
          .noneMatch(
              claim ->
                  claim.link == own.link
                      && claim.sender == own.sender
                      && claim.numbers.entrySet().containsAll(own.numbers.entrySet()))) {
        commands.unclaim(queue.id, own.link);
      }
    }
    for (Claim claim : wanted) {
      claim.numbers.forEach(
          (id, number) -> {
            Claim own = queue.claim(claim.link);
            Entry entry = own != null && own.numbers.containsKey(id) ? null : queue.find(id);
            if (entry != null) {
              commands.claim(entry, claim.link, claim.sender, number);
            }
          });
    }
  }

  private void setStream(QueueState queue, long retainedFrom, Map<Octets, ConsumerOffset> wanted) {
    StreamState stream = queue.stream();
    if (stream.retainedFrom() < retainedFrom) {
      commands.retainExactly(queue.id, retainedFrom);
    }
    Set<Octets> names = new LinkedHashSet<>(stream.consumerOffsets().keySet());
    names.addAll(wanted.keySet());
    for (Octets name : names) {
      if (!Objects.equals(wanted.get(name), stream.consumerOffsets().get(name))) {
        commands.setConsumerOffset(queue.id, name, wanted.get(name));
      }
    }
  }

  private void remember(QueueState queue, ByteBuf ids) {
    while (ids.isReadable()) {
      long timeMs = ids.readLong();
      boolean newGeneration = ids.readBoolean();
      commands.remember(queue.id, KeyHash.read(ids), timeMs, newGeneration);
    }
  }

  private void advanceSender(long sender, long next) {
    if (next > state.senders().next(sender)) {
      commands.advanceSender(sender, next, 0);
    }
  }
}
