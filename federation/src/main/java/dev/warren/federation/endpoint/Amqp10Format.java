package dev.warren.federation.endpoint;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.amqp10.message.MessageDecoder;
import dev.warren.amqp10.message.MessageEncoder;
import dev.warren.amqp10.message.Sections;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;

/** How a link's messages are read from AMQP 1.0, and written in it. */
enum Amqp10Format {
  /** As the broker converts them. A message that came in AMQP 1.0 keeps its bare message. */
  WHOLE {
    @Override
    LinkMessage read(ByteBuf encoded, String queue) {
      Sections sections = Sections.of(encoded);
      Content content = new MessageDecoder().decode(encoded, sections);
      ByteBuf properties = content.encodedProperties();
      LinkMessage message =
          new LinkMessage(
              addressOf(sections.annotations().described(), queue),
              Unpooled.unreleasableBuffer(properties),
              0,
              properties.readableBytes(),
              content.body(),
              content.bodyOffset(),
              content.bodySize());
      message.arrivedWith(content.sections());
      Value[] header = sections.header().fields(5);
      message.redelivered = !header[4].isNull() && header[4].number() > 0;
      return message;
    }

    @Override
    ByteBuf write(LinkMessage message, ByteBufAllocator allocator) {
      ByteBuf out = allocator.directBuffer((int) message.bytes());
      new MessageEncoder()
          .write(
              out,
              message.address(),
              message.fill(new Content()),
              FieldTable.EMPTY,
              false,
              MessageEncoder.COPY);
      return out;
    }
  },

  /** Only one data section, and whether it is durable. That leaves a benchmark little to do. */
  BODIES {
    @Override
    LinkMessage read(ByteBuf encoded, String queue) {
      Value data =
          Value.at(encoded, Sections.of(encoded).bodyStart(), encoded.writerIndex()).described();
      return new LinkMessage(
          NO_ADDRESS,
          NO_PROPERTIES,
          0,
          Short.BYTES,
          encoded,
          data.contentStart(),
          data.contentSize());
    }

    @Override
    ByteBuf write(LinkMessage message, ByteBufAllocator allocator) {
      ByteBuf out = allocator.directBuffer(32 + message.bodySize);
      ValueWriter writer = new ValueWriter(out);
      int header = writer.descriptor(Descriptors.HEADER).beginList();
      writer.bool(message.properties().persistent()).end(header, 1);
      writer.descriptor(Descriptors.DATA).binaryOfSize(message.bodySize);
      return out.writeBytes(message.body, message.bodyOffset, message.bodySize);
    }
  };

  private static final Address NO_ADDRESS = new Address("", Octets.EMPTY);
  private static final ByteBuf NO_PROPERTIES = Unpooled.unreleasableBuffer(Unpooled.copyShort(0));

  /** The result borrows the buffer. */
  abstract LinkMessage read(ByteBuf encoded, String queue);

  abstract ByteBuf write(LinkMessage message, ByteBufAllocator allocator);

  /** RabbitMQ notes how a message was published. Any other counts as sent straight to its queue. */
  private static Address addressOf(Value annotations, String queue) {
    Value exchange = annotations.get("x-exchange");
    Value key = annotations.get("x-routing-key");
    return isName(exchange) && isName(key)
        ? new Address(exchange.text(), key.octets())
        : new Address("", Octets.of(queue));
  }

  private static boolean isName(Value value) {
    return value.isText() && Octets.fitsShortString(value.text());
  }
}
