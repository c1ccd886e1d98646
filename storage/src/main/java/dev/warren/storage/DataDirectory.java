package dev.warren.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A node's data directory, locked against other processes. It keeps a reserve file and gives that
 * space up when the disk fills, so that consumers can still drain their queues.
 */
public final class DataDirectory implements Disk, Closeable {
  /**
   * Begins the name of a directory in which a member of a cluster has set its damaged data aside.
   */
  public static final String SET_ASIDE_PREFIX = "cluster.damaged-";

  private static final int STEP_BYTES = 1 << 20;
  private static final long RESERVE_BYTES = 16L * STEP_BYTES;

  private final Path path;
  private final FileStore store;
  private final FileChannel lock;
  private final FileChannel reserve;
  private Encryption encryption = Encryption.OFF;
  private volatile LongConsumer syncTimes = nanos -> {};

  private DataDirectory(Path path, FileChannel lock) throws IOException {
    this.path = path;
    this.lock = lock;
    this.store = Files.getFileStore(path);
    this.reserve = FileChannel.open(path.resolve("reserve"), CREATE, WRITE);
  }

  /** Opens or creates it. If the keys do not fit, it throws and changes nothing. */
  public static DataDirectory open(Path location, MasterKeys keys) throws IOException {
    Path path = location.toAbsolutePath().normalize();
    try {
      Encryption.read(path, keys);
      PrivateFiles.createDirectories(path);
      FileChannel lock = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
      take(lock, false, path);
      DataDirectory directory = new DataDirectory(path, lock);
      directory.refillReserve();
      directory.encryption = Encryption.open(path, keys, directory);
      return directory;
    } catch (FileSystemException e) {
      throw new IOException("cannot use " + path + " as the data directory: " + e, e);
    }
  }

  /** Keeps a node from starting in a directory that is being read, and writes nothing there. */
  public static Closeable lockToRead(Path path) throws IOException {
    if (!Files.exists(path.resolve("lock"))) {
      return () -> {};
    }
    FileChannel lock = FileChannel.open(path.resolve("lock"));
    take(lock, true, path);
    return lock;
  }

  private static void take(FileChannel lock, boolean shared, Path path) throws IOException {
    if (!tryLock(lock, shared)) {
      lock.close();
      throw new IOException("data directory " + path + " is locked: another Warren is using it");
    }
  }

  private static boolean tryLock(FileChannel file, boolean shared) throws IOException {
    try {
      return file.tryLock(0, Long.MAX_VALUE, shared) != null;
    } catch (OverlappingFileLockException heldByThisProcess) {
      return false;
    }
  }

  @Override
  public Encryption encryption() {
    return encryption;
  }

  public Path path() {
    return path;
  }

  /** Reports the duration of each journal sync to this listener, in nanoseconds. */
  public void timeSyncs(LongConsumer listener) {
    syncTimes = listener;
  }

  @Override
  public void force(Path file, FileChannel channel) throws IOException {
    long start = System.nanoTime();
    channel.force(false);
    syncTimes.accept(System.nanoTime() - start);
  }

  public long freeBytes() throws IOException {
    return store.getUsableSpace();
  }

  @Override
  public boolean hasRoomFor(long bytes) throws IOException {
    return freeBytes() >= bytes + RESERVE_BYTES;
  }

  @Override
  public void makeRoom(long bytes) throws IOException {
    long missing = bytes + STEP_BYTES / 4 - freeBytes();
    if (missing > 0) {
      synchronized (this) {
        reserve.truncate(Math.max(0, reserve.size() - missing));
        // A file system may reuse freed blocks only after it has committed their release.
        reserve.force(true);
      }
    }
  }

  /** Takes the reserve back, as far as free space allows. */
  public synchronized void refillReserve() throws IOException {
    while (reserve.size() < RESERVE_BYTES && freeBytes() > 4L * STEP_BYTES) {
      reserve.write(ByteBuffer.allocate(STEP_BYTES / 4), reserve.size());
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      reserve.close();
    }
  }

  /** Returns the directories in which a member of a cluster has set damaged data aside. */
  public static List<Path> setAsideIn(Path data) throws IOException {
    return Directories.list(data).stream()
        .filter(path -> path.getFileName().toString().startsWith(SET_ASIDE_PREFIX))
        .toList();
  }
}
