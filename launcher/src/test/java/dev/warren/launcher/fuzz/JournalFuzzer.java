package dev.warren.launcher.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Disk;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.Position;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Harms a real journal, by one edit for each eight bytes of input. Recovery must report damage, or
 * give a prefix of whole groups that a second recovery gives too.
 */
public final class JournalFuzzer {
  private static final int LINES_IN_A_GROUP = 3;
  private static final int EDIT_BYTES = 8;

  /** Real syncs would leave the fuzzer a fraction of its tries. */
  private static final Disk UNSYNCED =
      new Disk() {
        @Override
        public void makeRoom(long bytes) {}

        @Override
        public boolean hasRoomFor(long bytes) {
          return true;
        }

        @Override
        public void force(Path file, FileChannel channel) {}

        @Override
        public void forceDirectory(Path directory) {}
      };

  private static final List<String> WRITTEN = new ArrayList<>();
  private static final Map<String, byte[]> FILES = new TreeMap<>();
  private static int checkpointedLines;

  private JournalFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (FILES.isEmpty()) {
      writeOriginal();
    }
    try (Scratch scratch = Scratch.create()) {
      for (Map.Entry<String, byte[]> file : harmed(ByteBuffer.wrap(input)).entrySet()) {
        Path path = scratch.path().resolve(file.getKey());
        Files.createDirectories(path.getParent());
        Files.write(path, file.getValue());
      }
      check(scratch.path(), input.length < EDIT_BYTES);
    }
  }

  private static void check(Path directory, boolean unharmed) throws IOException {
    boolean hasCheckpoint = Files.exists(directory.resolve("checkpoint"));
    List<String> recovered;
    try {
      recovered = recover(directory);
    } catch (DamagedJournalException damage) {
      assertThat(unharmed).as("%s", damage).isFalse();
      return;
    } catch (IOException refusal) {
      assertThat(refusal).hasMessageContaining("format version");
      return;
    }
    int min = unharmed ? WRITTEN.size() : hasCheckpoint ? checkpointedLines : 0;
    assertThat(recovered.size()).isBetween(min, WRITTEN.size());
    assertThat(recovered.size() % LINES_IN_A_GROUP).as("a part of a group").isZero();
    assertThat(recovered.equals(WRITTEN.subList(0, recovered.size()))).as("a prefix").isTrue();
    assertThat(recover(directory).equals(recovered)).as("the same again").isTrue();
  }

  private static Map<String, byte[]> harmed(ByteBuffer edits) {
    Map<String, byte[]> files = new TreeMap<>();
    FILES.forEach((name, bytes) -> files.put(name, bytes.clone()));
    while (edits.remaining() >= EDIT_BYTES && !files.isEmpty()) {
      List<String> names = List.copyOf(files.keySet());
      String name = names.get(Byte.toUnsignedInt(edits.get()) % names.size());
      byte[] bytes = files.get(name);
      int kind = edits.get() & 7;
      int at = Math.floorMod(edits.getInt(), Math.max(1, bytes.length));
      int value = edits.getChar();
      int length = Math.min(value, bytes.length - at);
      byte[] other = FILES.get(names.get(value % names.size()));
      switch (bytes.length == 0 ? 0 : kind) {
        case 0 -> files.remove(name);
        case 1 -> files.put(name, Arrays.copyOf(bytes, at));
        case 2 -> files.put(name, other.clone());
        case 3 -> Arrays.fill(bytes, at, at + length, (byte) 0);
        case 4 -> System.arraycopy(bytes, 0, bytes, at, length);
        case 5 -> System.arraycopy(bytes, at, bytes, Math.max(0, at - value), length);
        case 6 -> files.put(name, Arrays.copyOf(bytes, bytes.length + value));
        default -> bytes[at] = (byte) value;
      }
    }
    return files;
  }

  /** Three segments, with a checkpoint in the first and a last group that nothing vouches for. */
  private static void writeOriginal() throws IOException {
    try (Scratch scratch = Scratch.create()) {
      try (Journal journal = open(scratch.path(), new ArrayList<>())) {
        writeGroup(journal);
        ByteBuf state = Unpooled.buffer();
        WRITTEN.forEach(line -> encode(line, state));
        journal.checkpointNow(state);
        checkpointedLines = WRITTEN.size();
        while (Position.segment(journal.appendBase()) < 3) {
          writeGroup(journal);
        }
        writeGroup(journal);
      }
      try (Stream<Path> all = Files.walk(scratch.path())) {
        for (Path file : all.filter(Files::isRegularFile).toList()) {
          FILES.put(scratch.path().relativize(file).toString(), Files.readAllBytes(file));
        }
      }
    }
  }

  private static void writeGroup(Journal journal) throws IOException {
    for (int i = 0; i < LINES_IN_A_GROUP; i++) {
      String line = (WRITTEN.size() + ":").repeat(1 + WRITTEN.size() * 197 % 1_500);
      encode(line, journal.append(RecordKind.COMMANDS, Integer.BYTES + line.length()));
      WRITTEN.add(line);
    }
    journal.endGroup();
    journal.syncNow();
  }

  private static List<String> recover(Path directory) throws IOException {
    List<String> lines = new ArrayList<>();
    open(directory, lines).close();
    return lines;
  }

  private static Journal open(Path directory, List<String> lines) throws IOException {
    Journal journal =
        Journal.open(
            directory,
            new JournalOptions(
                128 << 10,
                UNSYNCED,
                Runnable::run,
                Runnable::run,
                () -> {},
                failure -> {
                  throw new AssertionError(failure);
                }));
    journal.restore(
        state -> decode(state, lines),
        (bytes, start, end, base) -> decode(bytes.slice(start, end - start), lines));
    return journal;
  }

  private static void encode(String line, ByteBuf out) {
    out.writeInt(line.length()).writeCharSequence(line, UTF_8);
  }

  private static void decode(ByteBuf in, List<String> lines) {
    while (in.isReadable()) {
      lines.add(in.readString(in.readInt(), UTF_8));
    }
  }
}
