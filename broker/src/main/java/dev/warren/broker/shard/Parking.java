package dev.warren.broker.shard;

import dev.warren.broker.contract.Violation;
import dev.warren.broker.message.Content;
import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.List;
import java.util.Objects;

/**
 * Moves dead letters that would be lost into their virtual host's parked queue. They pass through a
 * queue of the shard's own, where they are safe while that one is being made.
 */
final class Parking {
  static final long QUEUE_ID = -1;

  static final String REASON_HEADER = "x-parked-reason";

  // Its values.
  static final String NO_EXCHANGE_SET = "no_dead_letter_exchange";
  static final String NO_ROUTE = "no_route";
  static final String CYCLE = "cycle";
  static final String REFUSED = "refused";

  private final Office office;
  private final Admission admission;
  private final Relay relay;
  private boolean declaring;
  private boolean pending = true;

  Parking(Office office, Admission admission, Relay relay) {
    this.office = office;
    this.admission = admission;
    this.relay = relay;
  }

  void park(String vhost, Letter letter, String reason) {
    keep(vhost, letter.withHeaders(letter.headers().with(REASON_HEADER, FieldValue.of(reason))));
  }

  void park(String vhost, Letter letter, Violation violation) {
    Content marked =
        letter.origin().content().properties(violation.mark(letter.content().properties()));
    keep(vhost, new Letter(letter.address(), marked, letter.notes(), letter.origin()));
  }

  private void keep(String vhost, Letter marked) {
    keep(marked.noting(Notes.VHOST, FieldValue.of(vhost)).toMessage(office.nowMs));
  }

  /** For a message that already says why it is parked, and in which virtual host. */
  void keep(Message message) {
    admission.enqueue(QUEUE_ID, message, 0, true, Entry.NEVER);
    pending = true;
  }

  /**
   * A parked message as it was before, to be routed again.
   *
   * @param routed the notes of its new route
   */
  static Letter unparked(Letter parked, FieldTable routed) {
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
    return new Letter(
        parked.address(),
        parked.withHeaders(headers.build()).content(),
        FieldTable.builder().putAll(notes).putAll(routed).build(),
        parked.origin());
  }

  void drain() {
    while (pending && !declaring) {
      Entry entry = office.state.queue(QUEUE_ID).firstDeliverable(false);
      if (entry == null) {
        pending = false;
        return;
      }
      Message message = office.state.message(entry);
      move(entry, message);
      message.releaseLargeBody();
    }
  }

  private void move(Entry entry, Message message) {
    String name = Objects.requireNonNull(message.notes().text(Notes.VHOST));
    VirtualHost vhost = office.node.topology().vhost(name);
    Queue parked = vhost == null ? null : vhost.queue(Policies.PARKED_QUEUE);
    if (vhost != null && parked == null) {
      declare(name);
      return;
    }
    office.commands.remove(entry);
    if (parked == null) {
      office.node.drops().add(DropReason.QUEUE_DELETED, 1);
    } else if (!relay.send(Letter.of(message), List.of(parked), IfRefused.TELL)) {
      office.node.drops().add(DropReason.MAXLEN, 1);
    }
  }

  private void declare(String vhost) {
    declaring = true;
    QueueDefinition queue = QueueDefinition.parked(vhost);
    var unused =
        office
            .node
            .topologyLog()
            .commit(new Change.AddQueue(office.node.shards().place(queue)))
            .whenCompleteAsync((done, failure) -> declaring = false, office.later);
  }
}
