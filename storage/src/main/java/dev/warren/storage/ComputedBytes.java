package dev.warren.storage;

import io.netty.buffer.AbstractReferenceCountedByteBuf;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.FileChannel;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.ScatteringByteChannel;
import org.jspecify.annotations.Nullable;

/** Gives Netty's buffer interface to read-only bytes that lie nowhere in memory as a whole. */
abstract class ComputedBytes extends AbstractReferenceCountedByteBuf {
  /** Receives consecutive pieces, whose arrays it must not keep. */
  interface Reader {
    /**
     * Takes a piece.
     *
     * @param done how many bytes the earlier pieces had
     */
    void take(byte[] page, int from, int bytes, int done);
  }

  ComputedBytes(int capacity) {
    super(capacity);
    setIndex(0, capacity);
  }

  abstract void read(int index, int length, Reader reader);

  /** Reads an unsigned big-endian number of this many bytes. */
  abstract long number(int index, int length);

  @Override
  protected byte _getByte(int index) {
    return (byte) number(index, Byte.BYTES);
  }

  @Override
  protected short _getShort(int index) {
    return (short) number(index, Short.BYTES);
  }

  @Override
  protected short _getShortLE(int index) {
    return Short.reverseBytes(_getShort(index));
  }

  @Override
  protected int _getUnsignedMedium(int index) {
    return (int) number(index, 3);
  }

  @Override
  protected int _getUnsignedMediumLE(int index) {
    return Integer.reverseBytes(_getUnsignedMedium(index)) >>> Byte.SIZE;
  }

  @Override
  protected int _getInt(int index) {
    return (int) number(index, Integer.BYTES);
  }

  @Override
  protected int _getIntLE(int index) {
    return Integer.reverseBytes(_getInt(index));
  }

  @Override
  protected long _getLong(int index) {
    return number(index, Long.BYTES);
  }

  @Override
  protected long _getLongLE(int index) {
    return Long.reverseBytes(_getLong(index));
  }

  @Override
  public ByteBuf getBytes(int index, ByteBuf target, int targetIndex, int length) {
    read(
        index,
        length,
        (page, from, bytes, done) -> target.setBytes(targetIndex + done, page, from, bytes));
    return this;
  }

  @Override
  public ByteBuf getBytes(int index, byte[] target, int targetIndex, int length) {
    read(
        index,
        length,
        (page, from, bytes, done) ->
            System.arraycopy(page, from, target, targetIndex + done, bytes));
    return this;
  }

  @Override
  public ByteBuf getBytes(int index, ByteBuffer target) {
    read(index, target.remaining(), (page, from, bytes, done) -> target.put(page, from, bytes));
    return this;
  }

  @Override
  public ByteBuf getBytes(int index, OutputStream out, int length) throws IOException {
    out.write(nioBuffer(index, length).array());
    return this;
  }

  @Override
  public int getBytes(int index, GatheringByteChannel out, int length) throws IOException {
    return out.write(nioBuffer(index, length));
  }

  @Override
  public int getBytes(int index, FileChannel out, long position, int length) throws IOException {
    return out.write(nioBuffer(index, length), position);
  }

  @Override
  public ByteBuf copy(int index, int length) {
    return Unpooled.buffer(length).writeBytes(this, index, length);
  }

  @Override
  public ByteBuffer nioBuffer(int index, int length) {
    byte[] copy = new byte[length];
    getBytes(index, copy);
    return ByteBuffer.wrap(copy);
  }

  @Override
  public ByteBuffer internalNioBuffer(int index, int length) {
    return nioBuffer(index, length);
  }

  @Override
  public ByteBuffer[] nioBuffers(int index, int length) {
    return new ByteBuffer[] {nioBuffer(index, length)};
  }

  @Override
  public int nioBufferCount() {
    return 1;
  }

  @Override
  public int capacity() {
    return maxCapacity();
  }

  @Override
  public ByteBufAllocator alloc() {
    return ByteBufAllocator.DEFAULT;
  }

  @Override
  public @Nullable ByteBuf unwrap() {
    return null;
  }

  @Override
  public boolean isDirect() {
    return false;
  }

  @Override
  public boolean isReadOnly() {
    return true;
  }

  @Override
  public boolean hasArray() {
    return false;
  }

  @Override
  public boolean hasMemoryAddress() {
    return false;
  }

  @Override
  @SuppressWarnings("deprecation") // It is abstract all the same.
  public ByteOrder order() {
    return ByteOrder.BIG_ENDIAN;
  }

  @Override
  public byte[] array() {
    throw new UnsupportedOperationException();
  }

  @Override
  public int arrayOffset() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long memoryAddress() {
    throw new UnsupportedOperationException();
  }

  @Override
  protected void _setByte(int index, int value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setShort(int index, int value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setShortLE(int index, int value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setMedium(int index, int value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setMediumLE(int index, int value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setInt(int index, int value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setIntLE(int index, int value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setLong(int index, long value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  protected void _setLongLE(int index, long value) {
    throw new ReadOnlyBufferException();
  }

  @Override
  public ByteBuf capacity(int newCapacity) {
    throw new ReadOnlyBufferException();
  }

  @Override
  public ByteBuf setBytes(int index, ByteBuf source, int sourceIndex, int length) {
    throw new ReadOnlyBufferException();
  }

  @Override
  public ByteBuf setBytes(int index, byte[] source, int sourceIndex, int length) {
    throw new ReadOnlyBufferException();
  }

  @Override
  public ByteBuf setBytes(int index, ByteBuffer source) {
    throw new ReadOnlyBufferException();
  }

  @Override
  public int setBytes(int index, InputStream in, int length) {
    throw new ReadOnlyBufferException();
  }

  @Override
  public int setBytes(int index, ScatteringByteChannel in, int length) {
    throw new ReadOnlyBufferException();
  }

  @Override
  public int setBytes(int index, FileChannel in, long position, int length) {
    throw new ReadOnlyBufferException();
  }
}
