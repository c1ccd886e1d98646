package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A journal as of one moment: a checkpoint, and then the plain content of the segments that it
 * needs. The image keeps those mapped, so it stays readable while the journal goes on and deletes
 * them. Any thread may use it.
 */
public final class JournalImage {
  private static final int PART_BYTES = 1 << 20;

  /** A buffer that is retained for the image, of which this much belongs to it. */
  private record Piece(ByteBuf bytes, int size) {}

  private final List<Piece> pieces = new ArrayList<>();
  private final long size;

  JournalImage(int stamp, long sequence, List<Segment> segments, ByteBuf state) {
    ByteBuf checkpoint =
        new Checkpoint(stamp, sequence, segments.stream().map(Segment::entry).toList(), state)
            .encode();
    pieces.add(new Piece(Unpooled.copyInt(checkpoint.readableBytes()), Integer.BYTES));
    pieces.add(new Piece(checkpoint, checkpoint.readableBytes()));
    segments.forEach(segment -> pieces.add(new Piece(segment.bytes().retain(), segment.size)));
    size = pieces.stream().mapToLong(Piece::size).sum();
  }

  /** Returns the image of a journal that has this state and no records. */
  public static JournalImage of(ByteBuf state) {
    return new JournalImage(Checkpoint.newStamp(), 0, List.of(), state);
  }

  public long size() {
    return size;
  }

  public synchronized byte[] read(long from, int length) {
    if (pieces.isEmpty()) {
      throw new IllegalStateException("the image has been released");
    }
    byte[] out = new byte[length];
    long start = 0;
    for (Piece piece : pieces) {
      long first = Math.max(from, start);
      long end = Math.min(from + length, start + piece.size);
      if (first < end) {
        piece.bytes.getBytes((int) (first - start), out, (int) (first - from), (int) (end - first));
      }
      start += piece.size;
    }
    return out;
  }

  public synchronized void release() {
    pieces.forEach(piece -> piece.bytes.release());
    pieces.clear();
  }

  /** Reads one image, and makes a journal of it that is synced and verified. */
  public static void restore(DataInputStream in, Path directory, Disk disk) throws IOException {
    JournalCopy copy = new JournalCopy(directory, next(in, in.readInt()), disk);
    for (JournalCopy.Part part : copy.missing(PART_BYTES)) {
      copy.write(part, next(in, part.bytes()));
    }
    copy.finish(copy.state());
    disk.forceDirectory(Objects.requireNonNull(directory.getParent()));
  }

  private static byte[] next(DataInputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }
}
