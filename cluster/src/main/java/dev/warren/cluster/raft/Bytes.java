package dev.warren.cluster.raft;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteOutput;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** Passes entries between protobuf and Netty without copying them. */
final class Bytes extends ByteOutput {
  private final List<ByteBuf> parts = new ArrayList<>(1);

  private Bytes() {}

  static ByteBuf view(ByteString data) {
    Bytes bytes = new Bytes();
    try {
      UnsafeByteOperations.unsafeWriteTo(data, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Unpooled.wrappedBuffer(bytes.parts.toArray(ByteBuf[]::new));
  }

  /** What is parsed from this keeps parts of the array. */
  static CodedInputStream lend(byte[] bytes) {
    CodedInputStream in = UnsafeByteOperations.unsafeWrap(bytes).newCodedInput();
    in.enableAliasing(true);
    return in;
  }

  @Override
  public void writeLazy(byte[] value, int offset, int length) {
    parts.add(Unpooled.wrappedBuffer(value, offset, length));
  }

  @Override
  public void writeLazy(ByteBuffer value) {
    parts.add(Unpooled.wrappedBuffer(value));
  }

  @Override
  public void write(byte value) {
    parts.add(Unpooled.wrappedBuffer(new byte[] {value}));
  }

  @Override
  public void write(byte[] value, int offset, int length) {
    parts.add(Unpooled.copiedBuffer(value, offset, length));
  }

  @Override
  public void write(ByteBuffer value) {
    parts.add(Unpooled.copiedBuffer(value));
  }
}
