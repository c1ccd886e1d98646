package dev.warren.broker.backup;

import dev.warren.broker.node.LocalShards;
import dev.warren.broker.node.SingleNode;
import dev.warren.storage.BackupReader;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.JournalImage;
import dev.warren.storage.MasterKeys;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.LongConsumer;

/**
 * Makes a single node's data directory from a backup, whether that is of one node or of a cluster.
 */
public final class Restore {
  private Restore() {}

  /**
   * Checks the whole file, and only then writes. If that fails, it leaves the directory empty. No
   * node starts on it before {@link #finish}.
   *
   * @param keys open an encrypted backup, and the current one encrypts the directory
   * @param checked is told how many of the file's bytes have been checked, as {@code written} is
   * @return the moment that the backup shows
   */
  public static Instant run(
      Path file, Path data, MasterKeys keys, LongConsumer checked, LongConsumer written)
      throws IOException {
    Directories.requireEmpty(data);
    BackupReader.verify(file, keys, checked);
    DataDirectory directory = DataDirectory.open(data, keys);
    try (directory;
        DataInputStream in = new DataInputStream(new BackupReader(file, keys, written))) {
      if (!directory.hasRoomFor(Files.size(file))) {
        throw new IOException(
            "%s has too little space: the backup needs %d MiB"
                .formatted(data, (Files.size(file) >> 20) + 1));
      }
      Catalogue catalogue = Catalogue.read(in);
      markUnfinished(directory);
      for (String shard : catalogue.shards()) {
        if (shard.matches("\\.{0,2}")) {
          throw new IOException(file + " names a shard '" + shard + "', which no Warren has");
        }
        JournalImage.restore(
            in,
            LocalShards.journalOf(directory.path().resolve(SingleNode.SHARDS_DIRECTORY), shard),
            directory);
      }
      JournalImage.restore(in, directory.path().resolve(SingleNode.TOPOLOGY_DIRECTORY), directory);
      directory.forceDirectory(directory.path());
      return Instant.ofEpochMilli(catalogue.timeMs());
    } catch (IOException | DamagedJournalException e) {
      discard(data);
      throw new IOException(e.getMessage(), e);
    }
  }

  private static void markUnfinished(DataDirectory directory) throws IOException {
    Files.createFile(directory.path().resolve(SingleNode.UNFINISHED_RESTORE));
    directory.forceDirectory(directory.path());
  }

  /** Lets nodes start on a restored directory. */
  public static void finish(Path data) throws IOException {
    Files.delete(data.resolve(SingleNode.UNFINISHED_RESTORE));
    Disk.UNWATCHED.forceDirectory(data);
  }

  /** Empties a directory that a restore has written. No node starts on it if this is cut short. */
  public static void discard(Path data) throws IOException {
    Path mark = data.resolve(SingleNode.UNFINISHED_RESTORE);
    for (Path entry : Directories.list(data)) {
      if (!entry.endsWith("lost+found") && !entry.equals(mark)) {
        Directories.deleteTree(entry, Disk.UNWATCHED);
      }
    }
    Files.deleteIfExists(mark);
  }
}
