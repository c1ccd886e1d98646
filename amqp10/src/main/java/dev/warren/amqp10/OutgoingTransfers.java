package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.message.MessageDecoder;
import dev.warren.codec.FieldTable;
import dev.warren.concurrent.Futures;
import dev.warren.queues.request.Outcome;
import dev.warren.server.ClientSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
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

  private static final int MAX_ANNOTATION_BYTES = 8 << 10;

  /** One outcome can annotate any number of deliveries, so it goes on only as the queues answer. */
  private static final long MAX_ANNOTATING_BYTES = 1 << 20;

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

  private final ServedConnection connection;
  private final ClientSocket socket;
  private final FrameWriter frames;
  private final int channel;
  private final Deque<Waiting> waiting = new ArrayDeque<>(0);
  private final NavigableMap<Integer, Unsettled> unsettled = new TreeMap<>();
  private long waitingBytes;
  private int nextDeliveryId;

  /** While a disposition waits, the next delivery id as it was when that arrived. */
  private @Nullable Integer nextIdAtDisposition;

  int nextTransferId;

  /** How many more frames the client takes. */
  long window;

  OutgoingTransfers(ServedConnection connection, int channel, long window) {
    this.connection = connection;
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
    count(entry, ENTRY_BYTES + entry.message.readableBytes());
  }

  private void count(Waiting entry, long bytes) {
    waitingBytes += bytes;
    if (entry.link instanceof ReplyLink) {
      connection.waitingReplyBytes += bytes;
    }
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
      count(next, next.message.readableBytes() - before);
    }
    if (!next.message.isReadable()) {
      release(waiting.removeFirst());
    }
  }

  private void release(Waiting entry) {
    count(entry, -ENTRY_BYTES - entry.message.readableBytes());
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

  /** Returns false if the frame must be offered again, for the rest of its range. */
  boolean disposition(Value performative) {
    Value[] fields = performative.fields(5);
    boolean settled = fields[3].isTrue();
    long state = fields[4].isNull() ? Descriptors.RECEIVED : fields[4].descriptorCode();
    // The client's word on its own transfers changes nothing, and neither does a report of
    // progress.
    if (!fields[0].isTrue() || (state == Descriptors.RECEIVED && !settled)) {
      return true;
    }
    Outcome outcome = outcomeOf(state, fields[4]);
    FieldTable added =
        state == Descriptors.MODIFIED
            ? MessageDecoder.addedHeaders(fields[4].fields(3)[2])
            : FieldTable.EMPTY;
    int addedBytes = added.isEmpty() ? 0 : ENTRY_BYTES + checkedSizeOf(added);
    int first = (int) fields[1].number();
    int last = fields[2].isNull() ? first : (int) fields[2].number();
    // What it has requeued may be delivered again while it waits, and is then not its to settle.
    int nextId = nextIdAtDisposition == null ? nextDeliveryId : nextIdAtDisposition;
    nextIdAtDisposition = null;
    int span = Math.min(last - first, nextId - 1 - first);
    for (Integer id; (id = firstUnsettled(first, span)) != null; ) {
      if (addedBytes > 0 && connection.annotatingBytes >= MAX_ANNOTATING_BYTES) {
        nextIdAtDisposition = nextId;
        return false;
      }
      settle(id, outcome, added, addedBytes);
    }
    if (!settled) {
      frames.settle(channel, Role.SENDER, first, last, (int) state);
    }
    return true;
  }

  /** Searches a range of delivery ids, which may wrap around. */
  private @Nullable Integer firstUnsettled(int first, int span) {
    Integer id = unsettled.ceilingKey(first);
    if (id == null) {
      id = unsettled.ceilingKey(Integer.MIN_VALUE);
    }
    return id != null && Integer.toUnsignedLong(id - first) <= span ? id : null;
  }

  /** One that is settled without an outcome has its source's default, which is {@code released}. */
  private static Outcome outcomeOf(long code, Value state) {
    if (code == Descriptors.ACCEPTED) {
      return Outcome.ACKED;
    } else if (code == Descriptors.REJECTED) {
      return Outcome.REJECTED;
    } else if (code == Descriptors.RELEASED || code == Descriptors.RECEIVED) {
      return Outcome.RELEASED;
    } else if (code != Descriptors.MODIFIED) {
      throw Amqp10Exception.invalid("unknown delivery state 0x%x in a disposition".formatted(code));
    }
    Value[] failedAndUndeliverable = state.fields(2);
    if (failedAndUndeliverable[1].isTrue()) {
      return Outcome.REJECTED;
    }
    return failedAndUndeliverable[0].isTrue() ? Outcome.REQUEUED : Outcome.RELEASED;
  }

  private static int checkedSizeOf(FieldTable headers) {
    ByteBuf encoded = Unpooled.buffer();
    headers.write(encoded);
    int size = encoded.readableBytes();
    if (size > MAX_ANNOTATION_BYTES) {
      throw new Amqp10Exception(
          AmqpError.RESOURCE_LIMIT_EXCEEDED,
          "the annotations of a modified outcome take more than "
              + MAX_ANNOTATION_BYTES
              + " bytes");
    }
    return size;
  }

  private void settle(int deliveryId, Outcome outcome, FieldTable added, int addedBytes) {
    Unsettled delivery = unsettled.remove(deliveryId);
    if (delivery != null) {
      if (!added.isEmpty()) {
        CompletableFuture<?> annotated = delivery.link.annotate(delivery.tag, added);
        connection.annotatingBytes += addedBytes;
        Futures.logFailure(
            annotated.whenComplete((done, failure) -> connection.annotatingBytes -= addedBytes),
            "annotate a message");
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
