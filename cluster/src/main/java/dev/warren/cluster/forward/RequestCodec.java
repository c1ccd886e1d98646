package dev.warren.cluster.forward;

import dev.warren.cluster.net.Frame;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Encodes a shard's requests and events for the network. Those on the message path have a compact
 * form of their own, and the rest go through {@link RecordCodec}.
 */
final class RequestCodec {
  private static final int NAMED = 0;
  private static final int PUBLISH = 1;
  private static final int CREDIT = 2;
  private static final int RECEIPT = 3;
  private static final int DELIVERIES = 4;
  private static final int GOT = 5;
  private static final int SEEN = 6;
  private static final Outcome[] OUTCOMES = Outcome.values();

  private RequestCodec() {}

  static long sizeOf(Request request) {
    return request instanceof Request.Publish publish ? 256 + publish.batch().bytes() : 64;
  }

  static long sizeOf(Event event) {
    if (event instanceof Event.Got got) {
      return sizeOf(got.deliveries());
    }
    return event instanceof Event.Deliveries deliveries ? 64 + deliveries.bytes() : 64;
  }

  static void write(Frame frame, Request request) {
    ByteBuf out = frame.out();
    if (request instanceof Request.Publish publish) {
      out.writeByte(PUBLISH).writeLong(publish.ticket()).writeBoolean(publish.confirmed());
      Request.Numbering numbering = publish.numbering();
      out.writeBoolean(numbering != null);
      if (numbering != null) {
        out.writeLong(numbering.sender())
            .writeLong(numbering.first())
            .writeLong(numbering.seenBelow())
            .writeBoolean(numbering.link());
      }
      out.writeBoolean(publish.transaction() != null);
      if (publish.transaction() != null) {
        RecordCodec.write(out, publish.transaction());
      }
      out.writeInt(publish.settles().size());
      for (Request.Settle settle : publish.settles()) {
        out.writeLong(settle.queueId()).writeInt(settle.consumerId());
        out.writeByte(settle.outcome().ordinal()).writeInt(settle.messageIds().length);
        for (long id : settle.messageIds()) {
          out.writeLong(id);
        }
      }
      publish.batch().write(frame);
    } else if (request instanceof Request.Credit credit) {
      out.writeByte(CREDIT).writeLong(credit.bytes());
    } else {
      RecordCodec.write(out.writeByte(NAMED), request);
    }
  }

  static Request readRequest(ByteBuf in) {
    return switch (in.readByte()) {
      case PUBLISH -> readPublish(in);
      case CREDIT -> new Request.Credit(in.readLong());
      default -> RecordCodec.read(in, Request.class);
    };
  }

  private static Request readPublish(ByteBuf in) {
    long ticket = in.readLong();
    boolean confirmed = in.readBoolean();
    Request.Numbering numbering =
        in.readBoolean()
            ? new Request.Numbering(in.readLong(), in.readLong(), in.readLong(), in.readBoolean())
            : null;
    Request.Transaction transaction =
        in.readBoolean() ? RecordCodec.read(in, Request.Transaction.class) : null;
    List<Request.Settle> settles = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      var settle =
          new Request.Settle(
              in.readLong(), in.readInt(), OUTCOMES[in.readByte()], new long[in.readInt()]);
      Arrays.setAll(settle.messageIds(), unused -> in.readLong());
      settles.add(settle);
    }
    return new Request.Publish(
        ticket, PublishBatch.read(in), settles, confirmed, numbering, transaction);
  }

  static void write(Frame frame, Event event) {
    ByteBuf out = frame.out();
    if (event instanceof Event.Receipt receipt) {
      out.writeByte(RECEIPT).writeLong(receipt.ticket()).writeInt(receipt.refused().size());
      receipt.refused().forEach(out::writeInt);
    } else if (event instanceof Event.Deliveries deliveries) {
      out.writeByte(DELIVERIES);
      writeDeliveries(frame, deliveries);
    } else if (event instanceof Event.Got got) {
      out.writeByte(GOT).writeLong(got.ticket());
      writeDeliveries(frame, got.deliveries());
      frame.out().writeLong(got.ready());
    } else if (event instanceof Event.Browsed seen) {
      out.writeByte(SEEN);
      writeDeliveries(frame, seen.deliveries());
      RecordCodec.write(frame.out(), seen.showing(new Event.Deliveries(List.of(), List.of(), 0)));
    } else {
      RecordCodec.write(out.writeByte(NAMED), event);
    }
  }

  private static void writeDeliveries(Frame frame, Event.Deliveries deliveries) {
    frame.out().writeLong(deliveries.bytes()).writeInt(deliveries.list().size());
    for (Delivery delivery : deliveries.list()) {
      ByteBuf out = frame.out();
      out.writeInt(delivery.consumerId()).writeLong(delivery.messageId());
      out.writeBoolean(delivery.redelivered())
          .writeInt(delivery.failures())
          .writeInt(delivery.released());
      Message message = delivery.message();
      out.writeBytes(message.bytes(), message.start(), message.blockSize());
      ByteBuf largeBody = message.largeBody();
      if (largeBody != null) {
        frame.append(largeBody, 0, message.bodySize());
      }
    }
  }

  static Event readEvent(ByteBuf in) {
    return switch (in.readByte()) {
      case RECEIPT ->
          new Event.Receipt(
              in.readLong(), Stream.generate(in::readInt).limit(in.readInt()).toList());
      case DELIVERIES -> readDeliveries(in);
      case GOT -> new Event.Got(in.readLong(), readDeliveries(in), in.readLong());
      case SEEN -> {
        Event.Deliveries deliveries = readDeliveries(in);
        yield RecordCodec.read(in, Event.Browsed.class).showing(deliveries);
      }
      default -> RecordCodec.read(in, Event.class);
    };
  }

  private static Event.Deliveries readDeliveries(ByteBuf in) {
    long bytes = in.readLong();
    List<Delivery> list = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      list.add(
          new Delivery(
              in.readInt(),
              in.readLong(),
              in.readBoolean(),
              in.readInt(),
              in.readInt(),
              readMessage(in)));
    }
    return new Event.Deliveries(list, List.of(in.retain()), bytes);
  }

  private static Message readMessage(ByteBuf in) {
    int start = in.readerIndex();
    int bodySize = Message.bodySize(in, start);
    in.skipBytes(Blocks.size(in, start));
    return new Message(in, start, bodySize > Message.CHUNK_BYTES ? in.readSlice(bodySize) : null);
  }
}
