package dev.warren.queues.deadletter;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.admission.Admission;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.LetterSender;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.ShardState;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;

/**
 * Moves messages that would otherwise be lost into their virtual host's parked queue, {@code
 * amq.parked}. They first enter a hidden queue of this shard, where they are safe while the parked
 * queue is being declared.
 */
public final class Parking {
  static final String REASON_HEADER = "x-parked-reason";

  // The values of that header.
  static final String NO_EXCHANGE_SET = "no_dead_letter_exchange";
  static final String NO_ROUTE = "no_route";
  static final String CYCLE = "cycle";
  static final String REFUSED = "refused";

  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final DropCounts drops;
  private final Executor executor;
  private final Admission admission;
  private final LetterSender letters;

  private boolean declaring;
  private boolean pending = true;

  public Parking(
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      DropCounts drops,
      Executor executor,
      Admission admission,
      LetterSender letters) {
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.drops = drops;
    this.executor = executor;
    this.admission = admission;
    this.letters = letters;
  }

  void park(LiveQueue from, Letter letter, String reason) {
    stage(from, letter.withHeaders(letter.headers().with(REASON_HEADER, FieldValue.of(reason))));
  }

  void park(LiveQueue from, Letter letter, BasicProperties withReason) {
    stage(from, letter.withProperties(withReason));
  }

  private void stage(LiveQueue from, Letter marked) {
    FieldTable notes = Notes.withVhost(marked.notes(), from.definition.vhost(), from.vhostId);
    stage(marked.withNotes(notes).toMessage(clock.nowMs()));
  }

  /**
   * Parks a message whose headers already give the reason, and whose notes name its virtual host.
   */
  public void stage(Message message) {
    if (!admission.dropsErased(message.notes().text(Notes.VHOST), message)) {
      admission.enqueue(QueueState.PARKING_ID, message, 0, true, Entry.NEVER);
      pending = true;
    }
  }

  /**
   * Strips the parking headers from a message, so that it can be routed again.
   *
   * @param routed the notes of its new route
   */
  public static Letter unparked(Letter parked, FieldTable routed) {
    FieldTable.Builder headers = FieldTable.builder();
    parked
        .headers()
        .entries()
        .forEach(
            (name, value) -> {
              if (!name.startsWith("x-parked-")) {
                headers.put(name, value);
              }
            });
    FieldTable notes = parked.notes().without(Notes.PEER).without(Notes.RELEASED_FROM);
    return parked
        .withHeaders(headers.build())
        .withNotes(FieldTable.builder().putAll(notes).putAll(routed).build());
  }

  void drain(LetterSender.Refusals refusals) {
    while (pending && !declaring) {
      Entry entry = state.queue(QueueState.PARKING_ID).firstDeliverable(false);
      if (entry == null) {
        pending = false;
        return;
      }
      Message message = state.message(entry);
      move(entry, message, refusals);
      message.releaseLargeBody();
    }
  }

  private void move(Entry entry, Message message, LetterSender.Refusals refusals) {
    FieldTable notes = message.notes();
    String name = Objects.requireNonNull(notes.text(Notes.VHOST));
    long id = Notes.vhostId(notes);
    DeclaredQueue parked = catalog.parkedQueue(name, id);
    if (parked == null && catalog.hasVhost(name, id)) {
      declare(name);
      return;
    }
    commands.remove(entry);
    if (parked == null) {
      drops.add(DropReason.QUEUE_DELETED, 1);
    } else if (!letters.send(Letter.of(message), List.of(parked), IfRefused.TELL, refusals)) {
      drops.add(DropReason.MAXLEN, 1);
    }
  }

  private void declare(String vhost) {
    declaring = true;
    Futures.logFailure(
        catalog
            .declareParkedQueue(vhost)
            .whenCompleteAsync((done, failure) -> declaring = false, executor),
        "declare a parked queue");
  }
}
