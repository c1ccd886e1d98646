package dev.warren.cluster.simulation;

import dev.warren.storage.Encryption;
import dev.warren.storage.Inspection;
import dev.warren.storage.MasterKeys;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Flips a bit or zeroes a page in one of a stopped node's journals, often near its end. */
final class Corruption {
  private static final int PAGE_BYTES = 4_096;
  private static final int SECTOR_BYTES = 512;

  private Corruption() {}

  static void strike(Path data, MasterKeys keys, Scheduler scheduler, Log log) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(data)) {
      files = all.filter(Corruption::isOfAJournal).sorted().toList();
    }
    if (files.isEmpty()) {
      return;
    }
    Path file = files.get(scheduler.random.nextInt(files.size()));
    boolean isCheckpoint = file.endsWith("checkpoint");
    byte[] sound = Files.readAllBytes(file);
    int end = isCheckpoint ? sound.length : writtenBytes(sound);
    if (end == 0) {
      return;
    }
    int at = end - (int) scheduler.between(1, end);
    byte[] damaged = sound.clone();
    if (scheduler.oneIn(2)) {
      damaged[at] ^= 16;
    } else {
      int page = at - at % PAGE_BYTES;
      Arrays.fill(damaged, page, Math.min(damaged.length, page + PAGE_BYTES), (byte) 0);
    }
    Path journal = isCheckpoint ? file.getParent() : file.getParent().getParent();
    Encryption encryption = Encryption.read(data, keys);
    int before = damageIn(journal, encryption);
    Files.write(file, damaged);
    if (isCheckpoint || damageIn(journal, encryption) > before) {
      log.say("damaged " + data.relativize(file) + " at " + at + " of " + end);
    } else {
      // Nothing can tell damage to the very last sync from a torn write, so no promise covers it.
      Files.write(file, sound);
    }
  }

  private static boolean isOfAJournal(Path file) {
    return file.endsWith(Path.of("journal", "checkpoint"))
        || (file.toString().endsWith(".cq4") && file.getParent().getParent().endsWith("journal"));
  }

  /** In whole sectors, since the last bytes differ between runs and may be zero. */
  private static int writtenBytes(byte[] bytes) {
    int end = bytes.length;
    while (end > 0 && bytes[end - 1] == 0) {
      end--;
    }
    return Math.min(bytes.length, (end + SECTOR_BYTES - 1) / SECTOR_BYTES * SECTOR_BYTES);
  }

  private static int damageIn(Path journal, Encryption encryption) throws IOException {
    Inspection inspection = new Inspection(journal, encryption);
    inspection.replay(
        new Inspection.Visitor() {
          @Override
          public void commands(ByteBuf bytes, int start, int end, long base) {}

          @Override
          public void gap(long mostBytes) {}
        });
    return inspection.damage().size();
  }
}
