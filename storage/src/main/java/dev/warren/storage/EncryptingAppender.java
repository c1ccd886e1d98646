package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to a new encrypted segment. The file holds their {@link Frames}, and the offsets
 * that this takes and gives are those of the content.
 */
final class EncryptingAppender extends SegmentAppender {
  private final FrameWriter writer;
  private final FrameWriter.Output output = super::write;

  /** The offset of the open record. */
  private int start;

  /** The position of the next frame. */
  private int nextFrame;

  EncryptingAppender(Segment segment, int capacity, Disk disk, SpareFiles.@Nullable Used spare)
      throws IOException {
    super(segment, Segment.ENCRYPTED_DAY, capacity, disk, spare);
    writer = segment.beginFrames();
  }

  @Override
  int beginRecord() {
    nextFrame = super.beginRecord();
    // Records lie as they would in a plain segment, where a salvage can tell what fits in a gap.
    start = RecordFormat.align(segment.size) + EXCERPT_HEADER_BYTES;
    return start;
  }

  @Override
  void write(ByteBuffer bytes, int offset) throws IOException {
    nextFrame = writeFrames(bytes, offset, nextFrame);
  }

  /** Leaves room for the header, since nothing is encrypted twice for one place. */
  @Override
  void writeUnsealed(ByteBuffer bytes, int offset) throws IOException {
    int skipped = offset == start ? RecordFormat.HEADER_BYTES : 0;
    if (skipped > 0) {
      nextFrame += Frames.storedSize(segment.size, start + skipped - segment.size);
    }
    write(bytes.position(bytes.position() + skipped), offset + skipped);
  }

  @Override
  void writeHeader(ByteBuf record, int offset) throws IOException {
    writeFrames(record.internalNioBuffer(0, RecordFormat.HEADER_BYTES), offset, recordStart());
  }

  /** The first frame also holds the zeros before its record, so that the content has no holes. */
  private int writeFrames(ByteBuffer bytes, int offset, int position) throws IOException {
    int gap = offset == start ? start - segment.size : 0;
    return writer.write(
        Unpooled.wrappedBuffer(ByteBuffer.allocate(gap), bytes),
        offset - gap,
        position,
        isReadSoon,
        output);
  }

  @Override
  void endRecord(int end) {
    super.endRecord(nextFrame);
    segment.size = end;
  }
}
