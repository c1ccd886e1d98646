package dev.warren.queues.outbox;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.admission.Admission;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.OldestMessages;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.ShardState;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries a shard's letters (messages that it sends on, such as dead letters) to other shards
 * exactly once. An outbox is a hidden queue for one target shard. A letter is numbered by its
 * sequence there and sent once it is committed, and the receiver skips numbers that it already has.
 */
public final class Outboxes {
  private static final long BATCH_BYTES = 1 << 20;
  private static final long SOFT_LIMIT_BYTES = 4 << 20;
  private static final long SOFT_LIMIT_MESSAGES = 8_192;
  private static final long NO_QUEUE = 0;

  /**
   * Identifies an outbox. Letters that wait for a moving queue have their own, so that they hold up
   * no others.
   */
  private record Target(String shard, long movingQueue) {
    Target(String shard) {
      this(shard, NO_QUEUE);
    }

    long id() {
      return idOf(movingQueue == NO_QUEUE ? shard : shard + " " + movingQueue);
    }
  }

  private record Awaited(Map<Target, Long> marks, Runnable task) {}

  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final CommitLog log;
  private final Commits commits;
  private final Executor executor;
  private final OtherShards otherShards;
  private final Admission admission;

  public final MoveBarriers moveBarriers;

  /** The outboxes that have something to send or to wait for. */
  private final Map<Target, Outbox> busy = new LinkedHashMap<>();

  private final Map<Target, QueueState> queues = new LinkedHashMap<>();

  private final List<Awaited> awaited = new ArrayList<>();

  public Outboxes(
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      CommitLog log,
      Commits commits,
      Executor executor,
      OtherShards otherShards,
      Admission admission) {
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.log = log;
    this.commits = commits;
    this.executor = executor;
    this.otherShards = otherShards;

    this.admission = admission;
    this.moveBarriers = new MoveBarriers(otherShards, this);
    for (QueueState queue : state.queues()) {
      Entry first = queue.id() < QueueState.PARKING_ID ? queue.firstDeliverable(false) : null;
      if (first != null) {
        Message message = state.message(first);
        FieldTable notes = message.notes();
        outboxTo(
            new Target(
                Objects.requireNonNull(notes.text(Notes.SHARD)),
                Objects.requireNonNullElse(notes.number(Notes.MOVING_QUEUE), NO_QUEUE)));
        message.releaseLargeBody();
      }
    }
  }

  public void add(String shard, Letter letter, List<Long> queueIds, IfRefused ifRefused) {
    add(new Target(shard), letter, queueIds, ifRefused);
  }

  /**
   * Takes a letter that would overtake a moving queue's backlog if it went now, and sends it once
   * that has arrived. Returns false if the letter need not wait.
   */
  boolean addBehindBacklog(DeclaredQueue queue, Letter letter, IfRefused ifRefused) {
    boolean open = moveBarriers.isOpen(queue);
    Target target = new Target(moveBarriers.intakeOf(queue), queue.id());
    boolean waits = !open || busy.containsKey(target);
    if (waits) {
      add(
          target,
          letter.noting(Notes.MOVING_QUEUE, FieldValue.of(queue.id())),
          List.of(queue.id()),
          ifRefused);
    }
    return waits;
  }

  private void add(Target target, Letter letter, List<Long> queueIds, IfRefused ifRefused) {
    if (state.identity() == 0) {
      commands.identify(QueueDefinition.newId());
    }
    List<FieldValue> ids = queueIds.stream().map(FieldValue::of).toList();
    Letter routed =
        letter
            .noting(Notes.SHARD, FieldValue.of(target.shard))
            .noting(Notes.QUEUES, new FieldValue.Array(ids));
    if (ifRefused != IfRefused.TELL) {
      routed =
          routed.noting(
              ifRefused == IfRefused.PARK ? Notes.PARK_IF_REFUSED : Notes.ADMITTED,
              FieldValue.of(true));
    }
    Message message = routed.toMessage(clock.nowMs());
    if (admission.mayBeErased(message) && admission.dropsErased(vhostOf(queueIds), message)) {
      return;
    }
    long queueId = outboxTo(target).queue.id();
    admission.store(message, tagsOf(message, queueIds));
    admission.enqueue(queueId, message, 0, true, Entry.NEVER);
  }

  /** Returns null if all these queues have been deleted. */
  private @Nullable String vhostOf(List<Long> queueIds) {
    return queueIds.stream()
        .map(catalog::queue)
        .filter(Objects::nonNull)
        .map(queue -> queue.definition().vhost())
        .findAny()
        .orElse(null);
  }

  /**
   * Returns the tags of a letter's keys in keyed streams, so that an erasure also finds this copy.
   */
  private long[] tagsOf(Message message, List<Long> queueIds) {
    long[] tags = {};
    for (long id : queueIds) {
      DeclaredQueue queue = catalog.queue(id);
      KeyHash key =
          queue == null || queue.definition().type() != QueueType.STREAM
              ? null
              : KeyHash.of(id, message, queue.settings().keyHeader());
      if (key != null) {
        tags = Arrays.copyOf(tags, tags.length + 1);
        tags[tags.length - 1] = key.tag();
      }
    }
    return tags;
  }

  /** The hidden queue of what is bound for this shard. */
  public QueueState to(String shard) {
    return to(new Target(shard));
  }

  private QueueState to(Target target) {
    return queues.computeIfAbsent(target, first -> state.queue(target.id()));
  }

  /** The number that stands for a shard in stored commands. */
  public static long idOf(String shard) {
    UUID hash = UUID.nameUUIDFromBytes(shard.getBytes(StandardCharsets.UTF_8));
    return Long.MIN_VALUE | hash.getMostSignificantBits() >>> 2;
  }

  /**
   * Returns a mark for {@link #hasDelivered} that covers all letters added for this shard so far.
   */
  public long mark(String shard) {
    return to(shard).everEnqueued();
  }

  public boolean hasDelivered(String shard, long mark) {
    return hasDelivered(new Target(shard), mark);
  }

  private boolean hasDelivered(Target target, long mark) {
    return to(target).everEnqueued() - to(target).messages() >= mark;
  }

  /** Runs a task once these shards have committed all that has been added for them so far. */
  public void afterDelivery(Collection<String> shards, Runnable task) {
    afterDeliveryTo(shards.stream().map(Target::new), task);
  }

  /**
   * As {@link #afterDelivery(Collection, Runnable)}, including the letters that wait for this
   * queue's move.
   */
  public void afterDelivery(Collection<String> shards, DeclaredQueue queue, Runnable task) {
    afterDeliveryTo(
        shards.stream().flatMap(shard -> targets(shard, queue)).filter(busy::containsKey), task);
  }

  /** Runs a task once these queues have all that has been added for them so far. */
  void afterArrival(List<DeclaredQueue> receivers, Runnable task) {
    afterDeliveryTo(
        receivers.stream()
            .flatMap(queue -> targets(queue.definition().intakeShard(), queue))
            .filter(busy::containsKey),
        task);
  }

  private static Stream<Target> targets(String shard, DeclaredQueue queue) {
    return Stream.of(new Target(shard), new Target(shard, queue.id()));
  }

  private void afterDeliveryTo(Stream<Target> targets, Runnable task) {
    Map<Target, Long> marks = new HashMap<>();
    targets.forEach(target -> marks.put(target, to(target).everEnqueued()));
    Awaited waiter = new Awaited(marks, task);
    if (isDue(waiter)) {
      task.run();
    } else {
      awaited.add(waiter);
    }
  }

  private boolean isDue(Awaited waiter) {
    return waiter.marks.entrySet().stream()
        .allMatch(mark -> hasDelivered(mark.getKey(), mark.getValue()));
  }

  private void runDue() {
    List<Runnable> due = new ArrayList<>();
    awaited.removeIf(waiter -> isDue(waiter) && due.add(waiter.task));
    due.forEach(Runnable::run);
  }

  /** Whether letters for this queue may be on their way to this shard. */
  boolean isBusy(String shard, DeclaredQueue queue) {
    return targets(shard, queue).anyMatch(busy::containsKey);
  }

  /** Whether the outbox is small enough for moves and jobs, which can wait, to add more. */
  public boolean hasRoom(String shard) {
    return to(shard).bytes() < SOFT_LIMIT_BYTES && to(shard).messages() < SOFT_LIMIT_MESSAGES;
  }

  public void abandon() {
    for (Outbox outbox : busy.values()) {
      if (outbox.unsent != null) {
        outbox.unsent.release();
      }
    }
  }

  private Outbox outboxTo(Target target) {
    return busy.computeIfAbsent(target, Outbox::new);
  }

  /** Starts a batch in each outbox that has none under way. */
  public void prepare() {
    if (!busy.isEmpty()) {
      busy.values().removeIf(outbox -> !outbox.prepare());
    }
  }

  public void sendCommitted() {
    if (!busy.isEmpty()) {
      busy.values().forEach(Outbox::sendIfCommitted);
    }
  }

  private final class Outbox implements Mailbox {
    final Target target;
    final QueueState queue;
    private Request.@Nullable Publish unsent;
    private long ticket;
    private long firstId;
    private int count;

    Outbox(Target target) {
      this.target = target;
      this.queue = to(target);
    }

    private boolean awaitsBarrier() {
      DeclaredQueue moving =
          target.movingQueue == NO_QUEUE ? null : catalog.queue(target.movingQueue);
      return moving != null
          && !moveBarriers.isOpen(moving)
          && moveBarriers.intakeOf(moving).equals(target.shard);
    }

    /** Returns whether it is still busy. */
    boolean prepare() {
      Entry first = count == 0 ? queue.firstDeliverable(false) : null;
      if (first == null) {
        return count > 0;
      } else if (awaitsBarrier()) {
        return true;
      }
      PublishBatch batch = new PublishBatch(0);
      for (Entry next = first; next != null && batch.bytes() < BATCH_BYTES; ) {
        add(batch, state.message(next));
        next.hold();
        next = queue.firstDeliverable(false);
      }
      firstId = first.id();
      count = batch.count();
      long number = first.sequence();
      Request.Numbering numbering =
          new Request.Numbering(state.identity() ^ queue.id(), number, number);
      unsent = new Request.Publish(number, batch, List.of(), true, numbering);
      ticket = commits.awaitCommit();
      return true;
    }

    private static void add(PublishBatch batch, Message message) {
      FieldTable notes = message.notes();
      long[] queueIds =
          ((FieldValue.Array) Objects.requireNonNull(notes.get(Notes.QUEUES)))
              .values().stream().mapToLong(id -> Objects.requireNonNull(id.asLong())).toArray();
      boolean park = FieldValue.of(true).equals(notes.get(Notes.PARK_IF_REFUSED));
      batch.add(
          message,
          queueIds,
          notes.get(Notes.ADMITTED) != null
              ? IfRefused.ADMIT
              : park ? IfRefused.PARK : IfRefused.TELL);
      message.releaseLargeBody();
    }

    void sendIfCommitted() {
      if (unsent != null && log.committed() >= ticket) {
        otherShards.send(target.shard, unsent, this);
        unsent = null;
      }
    }

    /** The only event that comes here is the receipt of the batch under way. */
    @Override
    public void post(List<Event> events) {
      executor.execute(
          () -> {
            ((Event.Receipt) events.get(0)).refused().forEach(this::noteRefusal);
            commands.remove(queue.id(), firstId, count);
            count = 0;
            runDue();
          });
    }

    private void noteRefusal(int index) {
      Entry letter = Objects.requireNonNull(queue.find(firstId + index));
      Long transaction = OldestMessages.withoutLargeBody(letter).notes().number(Notes.TRANSACTION);
      if (transaction != null) {
        commands.noteTransactionFault(transaction, Request.Transaction.PARTLY_REFUSED);
      }
    }
  }
}
