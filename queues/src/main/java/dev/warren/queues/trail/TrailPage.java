package dev.warren.queues.trail;

import dev.warren.storage.Journal;
import dev.warren.storage.Position;
import dev.warren.storage.RecordKind;
import dev.warren.storage.Segments;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The trail's rows of one span of time. They lie on the heap until the page is closed and spilled.
 */
final class TrailPage {
  final long number;
  final long firstMs;
  long lastMs;
  int arrivals;
  boolean closed;

  /** Whether it lies in a segment that holds nothing but such pages. */
  boolean gathered;

  /** Null once it is in the journal. */
  @Nullable TrailRows rows = new TrailRows();

  long position;
  private int storedBytes;

  TrailPage(long number, long firstMs) {
    this.number = number;
    this.firstMs = firstMs;
  }

  int bytes() {
    return rows == null ? storedBytes : rows.bytes();
  }

  PageView view(Segments segments) {
    return rows == null ? new StoredRows(segments, position) : rows;
  }

  /** Writes it to the end of the journal, without these keys. No group of commands may be open. */
  void store(Journal journal, List<ErasedKey> erased) {
    Segments segments = journal.segments();
    ByteBuf encoded;
    if (rows == null && erased.isEmpty()) {
      encoded = segments.bytes(position).slice(Position.offset(position), storedBytes);
    } else {
      TrailRows all = rows == null ? new StoredRows(segments, position).load() : rows;
      erased.forEach(key -> arrivals -= all.remove(key));
      encoded = StoredRows.encode(all);
    }
    release(segments);
    storedBytes = encoded.readableBytes();
    ByteBuf out = journal.append(RecordKind.BLOCKS, storedBytes);
    position = journal.appendBase() + out.writerIndex();
    out.writeBytes(encoded);
    segments.retain(position, storedBytes);
    rows = null;
    gathered = false;
  }

  void release(Segments segments) {
    if (rows == null) {
      segments.release(position, storedBytes);
    }
  }

  void write(ByteBuf out) {
    out.writeLong(number).writeLong(firstMs).writeLong(lastMs).writeInt(arrivals);
    out.writeBoolean(closed).writeBoolean(gathered).writeBoolean(rows == null);
    if (rows == null) {
      out.writeLong(position).writeInt(storedBytes);
    } else {
      rows.write(out);
    }
  }

  static TrailPage read(ByteBuf in) {
    TrailPage page = new TrailPage(in.readLong(), in.readLong());
    page.lastMs = in.readLong();
    page.arrivals = in.readInt();
    page.closed = in.readBoolean();
    page.gathered = in.readBoolean();
    if (in.readBoolean()) {
      page.rows = null;
      page.position = in.readLong();
      page.storedBytes = in.readInt();
    } else {
      Objects.requireNonNull(page.rows).addAll(TrailRows.readContexts(in), TrailRows.readRows(in));
    }
    return page;
  }
}
