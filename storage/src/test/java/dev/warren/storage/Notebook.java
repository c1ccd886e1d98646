package dev.warren.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The simplest owner of a journal: its state is the list of the lines written to it. */
final class Notebook implements Closeable {
  static final int SEGMENT_BYTES = 128 << 10;

  final Journal journal;
  final List<String> lines = new ArrayList<>();
  final List<Throwable> failures = new ArrayList<>();
  int replayed;
  int syncsAnnounced;

  Notebook(Path directory) throws IOException {
    this(directory, new FailingDisk());
  }

  Notebook(Path directory, Disk disk) throws IOException {
    journal =
        Journal.open(
            directory,
            new JournalOptions(
                SEGMENT_BYTES,
                disk,
                Runnable::run,
                Runnable::run,
                () -> syncsAnnounced++,
                failures::add));
    journal.restore(
        state -> lines.addAll(decode(state)),
        (bytes, start, end, base) -> {
          List<String> found = decode(bytes.slice(start, end - start));
          lines.addAll(found);
          replayed += found.size();
        });
  }

  static List<String> read(Path directory) throws IOException {
    try (Notebook notebook = new Notebook(directory)) {
      return notebook.lines;
    }
  }

  static List<String> decode(ByteBuf in) {
    List<String> found = new ArrayList<>();
    while (in.isReadable()) {
      found.add(in.readCharSequence(in.readInt(), UTF_8).toString());
    }
    return found;
  }

  /** Appends a line of about this length, and returns its position. */
  long write(int length) {
    String line = lines.size() + ":" + "x".repeat(length);
    ByteBuf out = journal.append(RecordKind.COMMANDS, Integer.BYTES + line.length());
    long position = journal.appendBase() + out.writerIndex();
    encode(line, out);
    lines.add(line);
    return position;
  }

  void writeGroup(Random random) {
    for (int left = 1 + random.nextInt(8); left > 0; left--) {
      write(random.nextInt(random.nextBoolean() ? 50 : 12_000));
    }
    journal.endGroup();
  }

  /** Writes and syncs groups until this segment has been begun. */
  void fillUpTo(int segment, Random random) throws IOException {
    do {
      writeGroup(random);
      journal.syncNow();
    } while (segment() < segment);
  }

  /** The number of the segment last written to. */
  int segment() {
    return Position.segment(journal.appendBase());
  }

  void rest() {
    while (!journal.isQuiescent()) {
      journal.quiesce();
    }
  }

  ByteBuf state() {
    ByteBuf state = Unpooled.buffer();
    lines.forEach(line -> encode(line, state));
    return state;
  }

  private static void encode(String line, ByteBuf out) {
    out.writeInt(line.length()).writeCharSequence(line, UTF_8);
  }

  @Override
  public void close() throws IOException {
    journal.close();
  }
}
