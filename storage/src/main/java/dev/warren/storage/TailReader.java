package dev.warren.storage;

import dev.warren.storage.Checkpoint.SegmentEntry;
import io.netty.buffer.ByteBuf;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * Reads the records after a journal's checkpoint, for an {@link Inspection}. An unreadable record
 * is damage if it was synced, and otherwise an unfinished write. Unlike {@link Recovery}, it reads
 * on after damage.
 */
final class TailReader {

  private static final long MAX_SEGMENT_BYTES = 64 << 20;

  private record Range(Segment segment, int from, int to) {}

  private final IntFunction<Path> fileOfSegment;
  private final RecordFormat format;
  private final NavigableMap<Integer, Segment> segments;
  private final SyncMarker marker;
  private final Inspection.Visitor visitor;
  private final List<Damage> damage;
  private final int firstSegment;
  private final int firstOffset;

  /** What lies between the last record and the next, if anything is missing. */
  private final List<Range> skipped = new ArrayList<>();

  /** The records of a group that is not known to be synced. They are held until the group ends. */
  private final List<Range> group = new ArrayList<>();

  private long next;
  private long synced;
  private int lastSegment;

  TailReader(
      IntFunction<Path> fileOfSegment,
      Checkpoint checkpoint,
      NavigableMap<Integer, Segment> all,
      SyncMarker marker,
      Inspection.Visitor visitor,
      List<Damage> damage) {
    SegmentEntry newest =
        checkpoint.segments().stream()
            .max(Comparator.comparingInt(SegmentEntry::number))
            .orElse(new SegmentEntry(0, 0, 0, 0));
    this.fileOfSegment = fileOfSegment;
    this.format = new RecordFormat(checkpoint.stamp());
    this.segments = all.tailMap(newest.number(), true);
    this.marker = marker;
    this.visitor = visitor;
    this.damage = damage;
    this.firstSegment = newest.number();
    this.firstOffset = newest.size();
    this.lastSegment = newest.number();
    this.next = checkpoint.sequence() + 1;
  }

  /** Returns whether there is a torn tail. */
  boolean read() {
    findSynced();
    for (Segment segment : segments.values()) {
      if (!read(segment)) {
        return true;
      }
    }
    if (next <= synced) {
      reportGap(Math.max(marker.segment(), segments.isEmpty() ? 0 : segments.lastKey()), 0);
      return false;
    }
    return !group.isEmpty() || skipped.stream().anyMatch(rest -> rest.to > rest.from);
  }

  private void findSynced() {
    synced = marker.sequence();
    for (Segment segment : segments.values()) {
      ByteBuf bytes = segment.bytes();
      segment.size = bytes.capacity() == 0 ? 0 : segment.writtenBytes();
      int end = startOf(segment);
      for (int at; (at = format.find(bytes, end, segment.size)) >= 0; ) {
        synced = Math.max(synced, RecordFormat.synced(bytes, at));
        end = RecordFormat.end(bytes, at);
      }
      if (segment.size > end && !segment.isEncrypted()) {
        segment.size = Math.max(end, segment.newBytes());
      }
    }
  }

  private int startOf(Segment segment) {
    return segment.number == firstSegment ? firstOffset : 0;
  }

  /** Returns false at a torn tail. */
  private boolean read(Segment segment) {
    ByteBuf bytes = segment.bytes();
    for (int end = startOf(segment); ; ) {
      int at = format.find(bytes, end, segment.size);
      if (next <= synced && (at < 0 || RecordFormat.sequence(bytes, at) != next)) {
        int damaged = findDamaged(segment, end, at);
        if (damaged >= 0) {
          damage.add(unreadable(segment, damaged, RecordFormat.end(bytes, damaged)));
          at = damaged;
        }
      }
      if (at < 0) {
        skipped.add(new Range(segment, end, Math.max(end, segment.size)));
        return true;
      }
      long sequence = RecordFormat.sequence(bytes, at);
      if (sequence != next && next > synced) {
        return false;
      } else if (sequence > next) {
        skip(new Range(segment, end, at), sequence - next);
      }
      end = RecordFormat.end(bytes, at);
      if (sequence >= next) {
        take(new Range(segment, at, end), sequence);
      }
    }
  }

  private int findDamaged(Segment segment, int from, int nextIntact) {
    // A record may end in zeros, and so beyond what seems to be written.
    int to = nextIntact < 0 ? segment.bytes().capacity() : nextIntact;
    return from >= segment.size ? -1 : format.findDamaged(segment.bytes(), from, to, next, visitor);
  }

  private void take(Range record, long sequence) {
    next = sequence + 1;
    lastSegment = record.segment.number;
    skipped.clear();
    group.add(record);
    if (sequence <= synced || !RecordFormat.continues(record.segment.bytes(), record.from)) {
      for (Range member : group) {
        ByteBuf bytes = member.segment.bytes();
        if (RecordFormat.kind(bytes, member.from) == RecordKind.COMMANDS) {
          visitor.commands(bytes, member.from + RecordFormat.HEADER_BYTES, member.to, base(member));
        }
      }
      group.clear();
    }
  }

  private void skip(Range range, long records) {
    long markBytes = RecordFormat.HEADER_BYTES + SegmentAppender.EXCERPT_HEADER_BYTES;
    ByteBuf bytes = range.segment.bytes();
    boolean sameSegment = range.segment.number == lastSegment;
    boolean onlyMarks =
        sameSegment
            ? range.to - RecordFormat.align(range.from)
                <= records * markBytes + SegmentAppender.EXCERPT_HEADER_BYTES
            : records == 1 && !RecordFormat.isOpeningMark(bytes, range.to);
    if (onlyMarks) {
      damage.add(unreadable(range.segment, range.from, range.to));
      return;
    }
    if (sameSegment || !RecordFormat.isOpeningMark(bytes, range.to)) {
      skipped.add(range);
    }
    reportGap(range.segment.number, sameSegment ? range.to - range.from : 0);
  }

  /** Reports missing records. {@code bytes} is zero if their size is unknown. */
  private void reportGap(int upToSegment, long bytes) {
    int before = damage.size();
    for (int number = lastSegment + 1; number <= upToSegment; number++) {
      if (!segments.containsKey(number)) {
        int last = Objects.requireNonNullElse(segments.higherKey(number), upToSegment + 1) - 1;
        String more = last > number ? ", as are the " + (last - number) + " after it" : "";
        damage.add(new Damage(fileOfSegment.apply(number), 0, "it is missing" + more));
        number = last;
      }
    }
    for (Range range : skipped) {
      if (range.to > range.from || range.from == 0) {
        damage.add(unreadable(range.segment, range.from, range.to));
      }
    }
    if (damage.size() == before) {
      Range last = skipped.get(0);
      damage.add(new Damage(last.segment.file(), last.from, "the records from here on are gone"));
    }
    visitor.gap(bytes > 0 ? bytes : (upToSegment - lastSegment + 1L) * MAX_SEGMENT_BYTES);
    for (Range range : skipped) {
      ByteBuf content = range.segment.bytes();
      // A command may end in zeros.
      int end = range.to == range.segment.size ? range.to + Long.BYTES : range.to;
      passDamagedBytes(content, range.from, Math.min(end, content.capacity()), base(range));
    }
  }

  /** Leaves out the records that a reused file still has of its earlier segment. */
  private void passDamagedBytes(ByteBuf content, int from, int to, long base) {
    int start = from;
    for (int old; (old = format.findWiped(content, start, to, next)) >= 0; ) {
      visitor.damagedBytes(content, start, old, base);
      start = Math.min(to, RecordFormat.end(content, old));
    }
    visitor.damagedBytes(content, start, to, base);
  }

  private static long base(Range range) {
    return Position.of(range.segment.number, 0);
  }

  static Damage unreadable(Segment segment, int from, int to) {
    int length = segment.bytes().capacity();
    if (!Files.exists(segment.file())) {
      return new Damage(segment.file(), 0, "it is missing");
    } else if (length < to || to == from) {
      String symptom = segment.isEncrypted() ? "changed" : "blank";
      return new Damage(
          segment.file(), from, "it is " + symptom + " or cut short, at " + length + " bytes");
    }
    String symptom = segment.isEncrypted() ? "have been changed" : "fail their checksum";
    return new Damage(segment.file(), from, "the next " + (to - from) + " bytes " + symptom);
  }
}
