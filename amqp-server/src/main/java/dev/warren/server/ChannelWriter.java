package dev.warren.server;

import dev.warren.broker.session.ChannelListener;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.MethodType;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;

/** Encodes the deliveries, confirms, returns and replies that the broker sends on one channel. */
final class ChannelWriter implements ChannelListener {
  private static final int DELIVER = MethodType.BASIC_DELIVER.id();

  /** Method id, the consumer tag's length, delivery tag and redelivered flag. */
  private static final int DELIVER_FIXED_BYTES = 4 + 1 + 8 + 1;

  private static final int HEADER_FRAME_BYTES = Frames.OVERHEAD + Frames.CONTENT_HEADER_PREFIX_SIZE;

  private final Connection connection;
  private final Output output;
  private final int number;
  private final Consumer<AmqpException> onFailure;
  private final boolean takesSections;
  private boolean muted;

  ChannelWriter(Connection connection, int number, Consumer<AmqpException> onFailure) {
    this.connection = connection;
    this.output = connection.socket.output;
    this.number = number;
    this.onFailure = onFailure;
    this.takesSections = connection.handshake.clientCan(LinkMethod.SECTIONS_CAPABILITY);
  }

  void mute() {
    muted = true;
  }

  void send(Method method) {
    if (!muted) {
      output.method(number, method);
    }
  }

  /**
   * Encodes by hand in few writes and copies the stored address as it is, since this is the hot
   * path.
   */
  @Override
  public void deliver(Octets consumerTag, long deliveryTag, boolean redelivered, Message message) {
    sendSections(message);
    int addressSize = message.addressSize();
    int size = DELIVER_FIXED_BYTES + consumerTag.length() + addressSize;
    int bodySize = message.bodySize();
    int propertiesSize = message.propertiesSize();
    boolean inline = bodySize > 0 && output.takesInOneFrame(bodySize);
    int contentBytes =
        HEADER_FRAME_BYTES + propertiesSize + (inline ? Frames.OVERHEAD + bodySize : 0);
    ByteBuf stored = message.bytes();

    ByteBuf out = output.bufferFor(Frames.OVERHEAD + size + contentBytes);
    out.writeLong(Frames.prefix(Frames.METHOD, number, size) << 8 | DELIVER >>> 24);
    out.writeMedium(DELIVER);
    consumerTag.writeShort(out);
    out.writeLong(deliveryTag).writeBoolean(redelivered);
    out.writeBytes(stored, message.addressOffset(), addressSize);

    int headerSize = Frames.CONTENT_HEADER_PREFIX_SIZE + propertiesSize;
    out.writeLong(Frames.endAndPrefix(Frames.HEADER, number, headerSize));
    out.writeInt(Frames.BASIC_CLASS_ID << 16).writeLong(bodySize);
    out.writeBytes(stored, message.propertiesOffset(), propertiesSize);
    if (inline) {
      out.writeLong(Frames.endAndPrefix(Frames.BODY, number, bodySize));
      out.writeBytes(stored, message.bodyOffset(), bodySize).writeByte(Frames.END);
    } else {
      out.writeByte(Frames.END);
      output.body(number, message.body(), message.bodyOffset(), bodySize, true);
    }
  }

  private void sendSections(Message message) {
    ByteBuf sections = takesSections ? message.sections() : null;
    if (sections != null) {
      LinkMethod.Sections.split(sections, output.frameMax, this::send);
    }
  }

  @Override
  public void fetched(long deliveryTag, boolean redelivered, Message message, long ready) {
    sendSections(message);
    Address from = message.address();
    send(
        new BasicMethod.GetOk(
            deliveryTag,
            redelivered,
            from.exchange(),
            from.routingKey(),
            ChannelMethods.clamp(ready)));
    int bodySize = message.bodySize();
    int size = message.propertiesSize();
    ByteBuf out = output.bufferFor(HEADER_FRAME_BYTES + size);
    Frames.writeContentHeader(
        out, number, bodySize, message.bytes(), message.propertiesOffset(), size);
    output.body(number, message.body(), message.bodyOffset(), bodySize, true);
  }

  @Override
  public void returned(Address address, Content content) {
    ReplyCode why = ReplyCode.NO_ROUTE;
    send(new BasicMethod.Return(why.code(), why.name(), address.exchange(), address.routingKey()));
    ByteBuf properties = content.encodedProperties();
    int size = properties.readableBytes();
    ByteBuf out = output.bufferFor(HEADER_FRAME_BYTES + size);
    Frames.writeContentHeader(out, number, content.bodySize(), properties, 0, size);
    if (content.isLarge()) {
      output.returnBody(number, content.retainedBody());
    } else {
      output.body(number, content.body(), content.bodyOffset(), content.bodySize(), false);
    }
  }

  @Override
  public void confirmed(long first, long last) {
    send(new BasicMethod.Ack(last, last > first));
  }

  @Override
  public void refused(long publish) {
    send(new BasicMethod.Nack(publish, false, true));
  }

  @Override
  public void numbered(long sender, long first) {
    if (connection.handshake.clientCan(LinkMethod.CAPABILITY)) {
      send(new LinkMethod.Numbering(sender, first, ""));
    }
  }

  @Override
  public void cancelled(String consumerTag) {
    if (connection.handshake.clientCan("consumer_cancel_notify")) {
      send(new BasicMethod.Cancel(consumerTag, true));
    }
  }

  @Override
  public void failed(AmqpException reason) {
    onFailure.accept(reason);
  }
}
