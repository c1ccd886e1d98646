package dev.warren.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;

/** Reads one method's arguments in order, checking each against the bytes that are present. */
final class ArgumentReader {
  private final ByteBuf in;
  private final MethodType method;
  private int bitsEnd = -1;
  private int bits;

  ArgumentReader(ByteBuf in, MethodType method) {
    this.in = in;
    this.method = method;
  }

  int uint8() {
    return require(Byte.BYTES).readUnsignedByte();
  }

  int uint16() {
    return require(Short.BYTES).readUnsignedShort();
  }

  long uint32() {
    return require(Integer.BYTES).readUnsignedInt();
  }

  long int64() {
    return require(Long.BYTES).readLong();
  }

  /** Neighbouring bits share a byte, lowest first. No method has more than eight in a row. */
  boolean bit() {
    if (in.readerIndex() != bitsEnd) {
      bits = uint8();
      bitsEnd = in.readerIndex();
    }
    boolean set = (bits & 1) != 0;
    bits >>>= 1;
    return set;
  }

  String shortText() {
    int length = uint8();
    if (!ByteBufUtil.isText(require(length), in.readerIndex(), length, UTF_8)) {
      throw new AmqpException(ReplyCode.FRAME_ERROR, "Malformed UTF-8 in shortstr");
    }
    return in.readString(length, UTF_8);
  }

  Octets shortOctets() {
    return octets(uint8());
  }

  Octets longOctets() {
    return octets(uint32());
  }

  FieldTable table() {
    try {
      return FieldTable.read(in);
    } catch (AmqpException e) {
      throw undecodable(e.detail());
    }
  }

  void expectEnd() {
    if (in.isReadable()) {
      throw undecodable("bytes follow its last argument");
    }
  }

  private Octets octets(long length) {
    Octets octets = Octets.copyOf(require(length), in.readerIndex(), (int) length);
    in.skipBytes(octets.length());
    return octets;
  }

  private ByteBuf require(long length) {
    if (length > in.readableBytes()) {
      throw undecodable("the frame ends inside an argument");
    }
    return in;
  }

  // RabbitMQ quotes the payload here. We do not, since it may hold a password.
  private AmqpException undecodable(String reason) {
    return new AmqpException(
        ReplyCode.FRAME_ERROR, "cannot decode " + method.wireName() + ": " + reason, method);
  }
}
