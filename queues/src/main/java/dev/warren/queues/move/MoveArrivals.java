package dev.warren.queues.move;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.admission.Admission;
import dev.warren.queues.admission.Deduplication;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.Placeholders;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ConsumerOffset;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.StreamState;
import io.netty.buffer.ByteBuf;
import java.util.Objects;

/**
 * The receiving side of a queue's move between shards: it takes in the messages and metadata that
 * the old shard sends.
 */
public final class MoveArrivals {
  private final Commands commands;
  private final LiveQueues liveQueues;
  private final Deduplication deduplication;
  private final Admission admission;

  public MoveArrivals(
      Commands commands, LiveQueues liveQueues, Deduplication deduplication, Admission admission) {
    this.commands = commands;
    this.liveQueues = liveQueues;
    this.deduplication = deduplication;
    this.admission = admission;
  }

  /**
   * Enqueues a moved message with its history and without checking limits. Returns false for any
   * other message.
   */
  public boolean arrive(LiveQueue queue, Message message) {
    if (!(message.notes().get(Notes.MOVED) instanceof FieldValue.Table moved)) {
      return false;
    } else if (admission.dropsErased(queue.definition.vhost(), message)) {
      return true;
    }
    FieldTable history = moved.value();
    String part = history.text(MovedMetadata.PART);
    KeyHash id = Deduplication.idOf(queue, message);

    if (id != null
        && deduplication.isRecent(queue, message.timeMs())
        && !deduplication.isRepeat(queue, id)) {
      deduplication.remember(queue, id, message.timeMs());
    }
    if (part != null) {
      takeMetadata(queue, part, message);
    } else if (queue.isStream()) {
      if (number(history, "offset") > queue.state.stream().nextOffset()) {
        commands.skip(queue.id(), number(history, "offset"));
      }
      admission.append(queue, message, number(history, "time"));
      queue.stream().ownFrom = queue.state.stream().nextOffset();
    } else {
      enqueue(queue, message, history);
    }
    liveQueues.changed(queue);
    return true;
  }

  private void enqueue(LiveQueue queue, Message message, FieldTable history) {
    // Letters of format version 1 have no id.
    Long formerId = history.number("id");
    boolean held = FieldValue.of(true).equals(history.get("held"));
    if (held
        && (!Placeholders.areKeptBy(queue) || Placeholders.has(queue, number(history, "id")))) {
      return;
    }
    Entry entry = held || formerId == null ? null : Placeholders.take(commands, queue, formerId);
    if (entry == null) {
      int priority = queue.priorityOf(message);
      admission.enqueue(queue.id(), message, priority, true, number(history, "deadline"));
      entry = queue.state.newest(priority);
    } else if (FieldValue.of(true).equals(history.get("replaced"))) {
      // Its consumer has annotated it since the placeholder was made.
      admission.replace(entry, message);
    }
    if (held) {
      Placeholders.add(commands, queue, entry, number(history, "id"));
      return;
    }
    commands.trail().movedIn(entry, queue.definition, queue.vhostId, message);
    Failures failures =
        new Failures(
            (int) number(history, "failures"),
            (int) number(history, "blamed"),
            Objects.requireNonNullElse(history.number("released"), 0L).intValue(),
            FieldValue.of(true).equals(history.get("suspect")));
    if (!failures.equals(Failures.NONE)) {
      commands.failed(entry, failures, number(history, "not-before"));
    }
    if (entry.isHeld()) {
      entry.release();
    }
  }

  private static long number(FieldTable history, String key) {
    return Objects.requireNonNull(history.number(key));
  }

  private void takeMetadata(LiveQueue queue, String part, Message letter) {
    ByteBuf in = letter.body().slice(letter.bodyOffset(), letter.bodySize());
    while (in.isReadable()) {
      switch (part) {
        case MovedMetadata.CONSUMER_OFFSETS, MovedMetadata.CONSUMER_OFFSETS_VERSION_1 -> {
          ConsumerOffset consumerOffset =
              part.equals(MovedMetadata.CONSUMER_OFFSETS)
                  ? ConsumerOffset.read(in)
                  : ConsumerOffset.readVersion1(in);
          commands.setConsumerOffset(queue.id(), StreamState.readName(in), consumerOffset);
        }
        case MovedMetadata.IDS -> deduplication.remember(queue, KeyHash.read(in), in.readLong());
        case MovedMetadata.HISTORY -> commands.movedFrom(queue.id(), in.readLong());
        default -> commands.skip(queue.id(), in.readLong());
      }
    }
  }
}
