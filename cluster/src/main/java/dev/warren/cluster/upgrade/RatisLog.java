package dev.warren.cluster.upgrade;

import dev.warren.cluster.raft.EntryId;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.storage.Damage;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Directories;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads the files in which Apache Ratis, the Raft library of format version 1, kept one group's
 * log.
 */
record RatisLog(Path directory) {
  /**
   * Ratis counted entries from 0. Today index 1 is the initial entry, so the first real one has
   * index 2.
   */
  static final int INDEX_SHIFT = 2;

  private static final Pattern SEGMENT =
      Pattern.compile("log_(?:inprogress_)?(\\d{1,18})(?:-(\\d{1,18}))?");
  private static final String HEADER = "RaftLog1";
  private static final long OPEN = Long.MAX_VALUE;
  private static final int MAX_ENTRY_BYTES = (1 << 20) + (16 << 10);
  private static final int PAGE_BYTES = 4096;

  /** Covers an entry's length, term and index, and the tag and length of its body. */
  private static final int MAX_PREAMBLE_BYTES = 33;

  /** The voters. While they change, both the new and the {@code former} ones count. */
  record Voters(List<String> present, List<String> former) {
    /** Adding the new ones first, and then removing the former, passes through this. */
    List<String> union() {
      return Stream.concat(present.stream(), former.stream()).distinct().sorted().toList();
    }
  }

  /** An entry with its index already shifted. */
  record Entry(EntryId id, @Nullable ByteBuf data, @Nullable Voters voters) {
    static Entry parse(ByteBuf bytes) {
      Protobuf entry = new Protobuf(bytes);
      ByteBuf data =
          entry.all(3).isEmpty() ? null : new Protobuf(entry.all(3).get(0)).all(1).get(0);
      Voters voters = null;
      if (!entry.all(4).isEmpty()) {
        Protobuf peers = new Protobuf(entry.all(4).get(0));
        voters = new Voters(ids(peers.all(1)), ids(peers.all(2)));
      }
      var id = new EntryId(entry.number(2) + INDEX_SHIFT, (int) entry.number(1));
      return new Entry(id, data, voters);
    }

    private static List<String> ids(List<ByteBuf> peers) {
      return peers.stream()
          .map(peer -> new Protobuf(peer).all(1).get(0).toString(StandardCharsets.UTF_8))
          .sorted()
          .toList();
    }
  }

  private record Segment(Path file, long first, long last) {}

  GroupFiles.Vote vote() throws IOException {
    Path file = directory.resolve("raft-meta");
    Properties stored = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      stored.load(in);
      String candidate = stored.getProperty("votedFor");
      if (candidate != null) {
        int term = Integer.parseInt(stored.getProperty("term", ""));
        return new GroupFiles.Vote(term, candidate.isEmpty() ? null : candidate);
      }
    } catch (NoSuchFileException | IllegalArgumentException unreadable) {
      // It is reported below.
    }
    throw new DamagedJournalException(file, 0, "it is missing, or lacks its term or vote");
  }

  /** Returns the voters that were applied last. */
  Voters appliedVoters() throws IOException {
    Path file = directory.resolve("raft-meta.conf");
    try {
      Voters voters = Entry.parse(Unpooled.wrappedBuffer(Files.readAllBytes(file))).voters;
      if (voters != null && !voters.present.isEmpty()) {
        return voters;
      }
    } catch (NoSuchFileException | IndexOutOfBoundsException unreadable) {
      // It is reported below.
    }
    throw new DamagedJournalException(file, 0, "it is missing or names no members");
  }

  /**
   * Passes the entries after {@code after} to the reader, and returns the damage that ended them,
   * if any.
   */
  @Nullable Damage read(EntryId after, Consumer<Entry> reader) throws IOException {
    long next = after.index() + 1;
    for (Segment segment : segments()) {
      if (segment.last < after.index()) {
        continue;
      } else if (segment.first > next) {
        return new Damage(segment.file, 0, "the entries before it are missing");
      }
      List<Entry> entries = new ArrayList<>();
      Damage damage = readSegment(segment, entries);
      for (Entry entry : entries) {
        if (entry.id.index() == after.index() && !entry.id.equals(after)) {
          // A snapshot has replaced this log, and a crash came before the log was deleted.
          return null;
        } else if (entry.id.index() == next) {
          reader.accept(entry);
          next++;
        }
      }
      if (damage != null) {
        return damage;
      }
    }
    return null;
  }

  private List<Segment> segments() throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (Path file : Directories.list(directory)) {
      Matcher name = SEGMENT.matcher(file.getFileName().toString());
      if (name.matches()) {
        long last = name.group(2) == null ? OPEN : Long.parseLong(name.group(2)) + INDEX_SHIFT;
        segments.add(new Segment(file, Long.parseLong(name.group(1)) + INDEX_SHIFT, last));
      }
    }
    segments.sort(Comparator.comparingLong(Segment::first));
    return segments;
  }

  /** A segment is a header, then {@code length, entry, CRC32C} for each entry, then zeros. */
  private static @Nullable Damage readSegment(Segment segment, List<Entry> entries)
      throws IOException {
    byte[] bytes = Files.readAllBytes(segment.file);
    int used = bytes.length;
    while (used > 0 && bytes[used - 1] == 0) {
      used--;
    }
    int at = Math.min(used, HEADER.length());
    if (!HEADER.startsWith(new String(bytes, 0, at, StandardCharsets.US_ASCII))) {
      return new Damage(segment.file, 0, "it is not a log segment");
    }
    for (ByteBuf in = Unpooled.wrappedBuffer(bytes); at < used; at = in.readerIndex()) {
      Entry entry = intactEntry(in.readerIndex(at));
      if (entry == null && segment.last == OPEN && isTorn(in.readerIndex(at), used)) {
        return null;
      } else if (entry == null || entry.id.index() != segment.first + entries.size()) {
        return new Damage(segment.file, at, "a log entry cannot be read");
      }
      entries.add(entry);
    }
    return segment.last == OPEN || segment.first + entries.size() - 1 == segment.last
        ? null
        : new Damage(segment.file, used, "it is cut short");
  }

  private static @Nullable Entry intactEntry(ByteBuf in) {
    int start = in.readerIndex();
    try {
      ByteBuf entry = in.readSlice(Protobuf.length(in));
      CRC32C crc = new CRC32C();
      crc.update(in.nioBuffer(start, in.readerIndex() - start));
      return (int) crc.getValue() == in.readInt() ? Entry.parse(entry) : null;
    } catch (IndexOutOfBoundsException cutShort) {
      return null;
    }
  }

  /**
   * Returns whether the entry is a torn write, which ends at a page boundary or the file's end with
   * zeros after it. The body has its own length, which exposes a damaged entry length.
   */
  private static boolean isTorn(ByteBuf in, int used) {
    int start = in.readerIndex();
    boolean withinPreamble = used - start < MAX_PREAMBLE_BYTES;
    int lostFrom = Math.min(in.capacity(), (used + PAGE_BYTES - 1) & -PAGE_BYTES);
    try {
      int length = Protobuf.length(in);
      int end = in.readerIndex() + length;
      if (length > MAX_ENTRY_BYTES || lostFrom >= end + Integer.BYTES) {
        return false;
      } else if (withinPreamble) {
        return true;
      }
      while (Protobuf.isNumber(Protobuf.varint(in))) {
        Protobuf.varint(in);
      }
      return Protobuf.length(in) + in.readerIndex() == end;
    } catch (IndexOutOfBoundsException cutShort) {
      return withinPreamble && used == in.capacity();
    }
  }
}
