package dev.warren.cluster.raft;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.WireFormat;

/**
 * Reads a Ratis log before Ratis does. Ratis either refuses an entry that a crash left half
 * written, or passes over any damage; the first must be cut, and the second must not be. The zeros
 * that it writes ahead are cut too, since its reader fails on more than an entry's worth of them.
 */
final class LogCheck {
  static final String HEADER = "RaftLog1";
  static final String OPEN_PREFIX = "log_inprogress_";
  static final String VOTES = "raft-meta";
  private static final Pattern FINISHED = Pattern.compile("log_\\d+-(\\d+)");

  /** Covers an entry's length, term and index, and the tag and length of its body. */
  private static final int LONGEST_PREAMBLE_BYTES = 33;

  record Segment(Path file, long firstIndex, long entries, int bytes) {
    long lastIndex() {
      return firstIndex + entries - 1;
    }
  }

  private LogCheck() {}

  /**
   * Cuts the open segment after its last whole entry, and makes the rest of it durable. Ratis takes
   * all that it reads for synced, and would vouch for entries that only the page cache has.
   */
  static List<Segment> recover(Path directory, Disk disk) throws IOException {
    List<Segment> segments = read(directory);
    for (Segment segment : segments) {
      Path file = segment.file;
      if (file.getFileName().toString().startsWith(OPEN_PREFIX)) {
        try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
          disk.rewrite(file, channel, 0, channel.truncate(segment.bytes).size());
          disk.force(file, channel);
        }
        // The kernel may have dropped a lost page between the reading and the rewrite.
        if (!readSegment(file).equals(segment)) {
          throw new IOException(file + " changed while it was being recovered: start again");
        }
      }
    }
    disk.forceDirectory(directory);
    return segments;
  }

  /** Changes nothing. */
  static List<Segment> read(Path directory) throws IOException {
    Path votes = directory.resolve(VOTES);
    if (!Files.exists(votes)
        || !Files.readString(votes, StandardCharsets.ISO_8859_1)
            .matches("(?s).*\\bterm=\\d+\\s.*")) {
      throw new DamagedJournalException(votes, 0, "it is missing or has no term");
    }
    List<Segment> segments = new ArrayList<>();
    for (Path file : Directories.list(directory)) {
      if (isSegment(file)) {
        segments.add(readSegment(file));
      }
    }
    return segments;
  }

  static boolean isSegment(Path file) {
    return file.getFileName().toString().startsWith("log_");
  }

  /** Whether it is a finished segment with no entry after this one. */
  static boolean endsBy(Path file, long index) {
    Matcher finished = FINISHED.matcher(file.getFileName().toString());
    return finished.matches() && Long.parseLong(finished.group(1)) <= index;
  }

  static long firstIndex(Path segment) {
    return Long.parseLong(segment.getFileName().toString().replaceAll("\\D*(\\d+).*", "$1"));
  }

  /** A segment is a header, then {@code length, entry, CRC32C} for each entry, then zeros. */
  private static Segment readSegment(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int used = bytes.length;
    while (used > 0 && bytes[used - 1] == 0) {
      used--;
    }
    if (used >= HEADER.length()
        && !HEADER.equals(new String(bytes, 0, HEADER.length(), StandardCharsets.US_ASCII))) {
      throw new DamagedJournalException(file, 0, "it is not a log segment");
    }
    String name = file.getFileName().toString();
    long entries = 0;
    int at = HEADER.length();
    for (; at < used; entries++) {
      long end = endOfEntry(bytes, at);
      if (end <= bytes.length && isIntact(bytes, at, (int) end)) {
        at = (int) end;
      } else if (name.startsWith(OPEN_PREFIX) && end > used && isLast(bytes, at, used, end)) {
        break;
      } else {
        throw new DamagedJournalException(file, at, "a log entry's checksum does not match");
      }
    }
    if (!name.startsWith(OPEN_PREFIX)) {
      String[] range = name.substring("log_".length()).split("-", 2);
      if (entries != Long.parseLong(range[1]) - Long.parseLong(range[0]) + 1) {
        throw new DamagedJournalException(file, used, "it is cut short");
      }
    }
    return new Segment(file, firstIndex(file), entries, at);
  }

  /**
   * A write is cut short at a page boundary, and leaves zeros after it. So an unfinished entry
   * lacks its last bytes, and those that are missing begin on a page.
   */
  private static boolean isLast(byte[] bytes, int start, int used, long end) throws IOException {
    long nextPage = (used + 4095L) & -4096L;
    return (nextPage < end || used == bytes.length)
        && end - start <= Consensus.LARGEST_ENTRY_BYTES
        && (used - start < LONGEST_PREAMBLE_BYTES
            || endOfBody(bytes, start) + Integer.BYTES == end);
  }

  /** The body has a length of its own, which shows up a damaged length of the entry. */
  private static long endOfBody(byte[] bytes, int start) throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(bytes, start, LONGEST_PREAMBLE_BYTES);
    try {
      in.readRawVarint32();
      while (WireFormat.getTagWireType(in.readTag()) == WireFormat.WIRETYPE_VARINT) {
        in.readRawVarint64();
      }
      long length = Integer.toUnsignedLong(in.readRawVarint32());
      return start + in.getTotalBytesRead() + length;
    } catch (InvalidProtocolBufferException noEntry) {
      return start;
    }
  }

  private static long endOfEntry(byte[] bytes, int at) throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(bytes, at, bytes.length - at);
    try {
      long length = Integer.toUnsignedLong(in.readRawVarint32());
      return at + in.getTotalBytesRead() + length + Integer.BYTES;
    } catch (InvalidProtocolBufferException cutInsideTheLength) {
      return bytes.length + 1L;
    }
  }

  private static boolean isIntact(byte[] bytes, int start, int end) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, start, end - start - Integer.BYTES);
    return (int) crc.getValue() == ByteBuffer.wrap(bytes).getInt(end - Integer.BYTES);
  }
}
