package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.message.MessageDecoder;
import dev.warren.codec.FieldTable;
import dev.warren.queues.live.AddedHeaders;
import dev.warren.queues.request.Outcome;
import dev.warren.server.ClientSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/**
 * A session's deliveries to the client. They leave in order as its window and the socket allow, and
 * are remembered until it settles them.
 */
final class OutgoingTransfers {
  private static final int BYTES_PER_WRITE = 256 << 10;

  /** Charged for each entry, so that empty ones count too. */
  private static final int ENTRY_BYTES = 128;

  /** A delivery, or a flow frame that must not overtake those before it. */
  private static final class Waiting {
    final OutgoingLink link;
    final long tag;
    final ByteBuf message;
    final @Nullable Flow flow;
    boolean begun;
    int deliveryId;

    Waiting(OutgoingLink link, long tag, ByteBuf message, @Nullable Flow flow) {
      this.link = link;
      this.tag = tag;
      this.message = message;
      this.flow = flow;
    }
  }

  private record Unsettled(OutgoingLink link, long tag) {}

  private final ClientSocket socket;
  private final FrameWriter frames;
  private final int channel;
  private final Deque<Waiting> waiting = new ArrayDeque<>(0);
  private final Map<Integer, Unsettled> unsettled = new LinkedHashMap<>();
  private long waitingBytes;
  private int nextDeliveryId;

  int nextTransferId;

  /** How many more frames the client takes. */
  long window;

  OutgoingTransfers(ServedConnection connection, int channel, long window) {
    this.socket = connection.socket;
    this.frames = connection.frames;
    this.channel = channel;
    this.window = window;
  }

  void window(int nextIncomingId, long size) {
    window = Math.max(0, size - Math.max(0, nextTransferId - nextIncomingId));
  }

  /** Sends a message from a buffer that the caller goes on to use. */
  void sendCopy(OutgoingLink link, long tag, ByteBuf message) {
    if (waiting.isEmpty() && window > 0 && message.readableBytes() <= frames.maxPayload()) {
      writeFrame(link, tag, nextDeliveryId++, message);
    } else {
      send(link, tag, Unpooled.copiedBuffer(message));
    }
  }

  /** Sends a message, and then releases its buffer. */
  void send(OutgoingLink link, long tag, ByteBuf message) {
    add(new Waiting(link, tag, message, null));
  }

  void sendFlow(OutgoingLink link, Flow flow) {
    add(new Waiting(link, 0, Unpooled.EMPTY_BUFFER, flow));
  }

  private void add(Waiting entry) {
    waiting.add(entry);
    waitingBytes += ENTRY_BYTES + entry.message.readableBytes();
  }

  long waitingBytes() {
    return waitingBytes;
  }

  int unsettledCount() {
    return unsettled.size();
  }

  /** Frames what waits only as fast as the socket drains, so a stalled reader costs no memory. */
  void flush() {
    while (canWrite() && socket.flush()) {
      for (long until = waitingBytes - BYTES_PER_WRITE; canWrite() && waitingBytes > until; ) {
        writeNext();
      }
    }
  }

  private boolean canWrite() {
    return !waiting.isEmpty() && (window > 0 || waiting.getFirst().flow != null);
  }

  private void writeNext() {
    Waiting next = waiting.getFirst();
    if (next.flow != null) {
      next.link.session.sendFlow(next.flow);
    } else {
      if (!next.begun) {
        next.begun = true;
        next.deliveryId = nextDeliveryId++;
      }
      int before = next.message.readableBytes();
      writeFrame(next.link, next.tag, next.deliveryId, next.message);
      waitingBytes -= before - next.message.readableBytes();
    }
    if (!next.message.isReadable()) {
      release(waiting.removeFirst());
    }
  }

  private void release(Waiting entry) {
    waitingBytes -= ENTRY_BYTES + entry.message.readableBytes();
    entry.message.release();
  }

  private void writeFrame(OutgoingLink link, long tag, int deliveryId, ByteBuf message) {
    frames.transfer(channel, link.handle, deliveryId, link.sendsSettled, message);
    nextTransferId++;
    window--;
    if (message.isReadable()) {
      return;
    } else if (link.sendsSettled) {
      link.settle(tag, Outcome.ACKED);
    } else {
      unsettled.put(deliveryId, new Unsettled(link, tag));
    }
  }

  void disposition(Value performative) {
    Value[] fields = performative.fields(5);
    boolean settled = fields[3].isTrue();
    long state = fields[4].isNull() ? Descriptors.RECEIVED : fields[4].descriptorCode();
    // The client's word on its own transfers changes nothing, and neither does a report of
    // progress.
    if (!fields[0].isTrue() || (state == Descriptors.RECEIVED && !settled)) {
      return;
    }
    Outcome outcome = outcomeOf(state, fields[4]);
    FieldTable added =
        state == Descriptors.MODIFIED ? headersOf(fields[4].fields(3)[2]) : FieldTable.EMPTY;
    int first = (int) fields[1].number();
    int last = fields[2].isNull() ? first : (int) fields[2].number();
    int span = last - first;
    if (span < unsettled.size()) {
      for (int i = 0; i <= span; i++) {
        settle(first + i, outcome, added);
      }
    } else {
      unsettled.keySet().stream()
          .filter(id -> Integer.compareUnsigned(id - first, span) <= 0)
          .toList()
          .forEach(id -> settle(id, outcome, added));
    }
    if (!settled) {
      frames.settle(channel, Role.SENDER, first, last, (int) state);
    }
  }

  /** One that is settled without an outcome has its source's default, which is {@code released}. */
  private static Outcome outcomeOf(long code, Value state) {
    if (code == Descriptors.ACCEPTED) {
      return Outcome.ACKED;
    } else if (code == Descriptors.REJECTED) {
      return Outcome.REJECTED;
    } else if (code == Descriptors.RELEASED || code == Descriptors.RECEIVED) {
      return Outcome.RETURNED;
    } else if (code != Descriptors.MODIFIED) {
      throw Amqp10Exception.invalid("unknown delivery state 0x%x in a disposition".formatted(code));
    }
    Value[] failedAndUndeliverable = state.fields(2);
    if (failedAndUndeliverable[1].isTrue()) {
      return Outcome.REJECTED;
    }
    return failedAndUndeliverable[0].isTrue() ? Outcome.REQUEUED : Outcome.RETURNED;
  }

  private static FieldTable headersOf(Value annotations) {
    FieldTable headers = MessageDecoder.addedHeaders(annotations);
    if (AddedHeaders.encode(headers).length() > AddedHeaders.MAX_BYTES_PER_MESSAGE) {
      throw new Amqp10Exception(
          AmqpError.RESOURCE_LIMIT_EXCEEDED,
          "the annotations of a modified outcome take more than "
              + AddedHeaders.MAX_BYTES_PER_MESSAGE
              + " bytes");
    }
    return headers;
  }

  private void settle(int deliveryId, Outcome outcome, FieldTable added) {
    Unsettled delivery = unsettled.remove(deliveryId);
    if (delivery != null) {
      if (!added.isEmpty()) {
        delivery.link.annotate(delivery.tag, added);
      }
      delivery.link.settle(delivery.tag, outcome);
    }
  }

  /** Forgets a link's deliveries. Those that the client has not had go back without blame. */
  void forget(OutgoingLink link) {
    unsettled.values().removeIf(delivery -> delivery.link == link);
    for (Iterator<Waiting> entries = waiting.iterator(); entries.hasNext(); ) {
      Waiting entry = entries.next();
      if (entry.link == link) {
        entries.remove();
        release(entry);
        if (entry.flow == null) {
          link.settle(entry.tag, Outcome.RETURNED);
        }
      }
    }
  }
}
