package dev.warren.queues;

import dev.warren.storage.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Knows what each force under one directory has made durable, and so what a power cut could leave.
 * It promises no more than POSIX does: each unsynced sector and directory entry has its own fate.
 */
public final class SimulatedDisk implements Disk, Closeable {
  private static final int SECTOR_BYTES = 512;

  /** Ends the process in the midst of whatever it was doing. */
  public static final class Crash extends Error {
    private static final long serialVersionUID = 1;
  }

  /** How a disk falls short of its promise. */
  public enum Flaw {
    NONE,
    FORGETS_SEGMENTS,
    FORGETS_DIRECTORIES
  }

  /** A file or directory. Holding it open keeps its content, and its number from being reused. */
  private static final class Inode {
    final FileChannel open;
    final boolean isDirectory;
    byte[] durableBytes = {};
    Map<String, Inode> durableEntries = Map.of();

    Inode(Path path) throws IOException {
      open = FileChannel.open(path);
      isDirectory = Files.isDirectory(path);
    }

    /** Reads it, into this array if that has its size. */
    byte[] bytes(byte[] spare) throws IOException {
      int size = (int) open.size();
      ByteBuffer bytes = ByteBuffer.wrap(spare.length == size ? spare : new byte[size]);
      while (bytes.hasRemaining() && open.read(bytes, bytes.position()) >= 0) {}
      return bytes.array();
    }
  }

  private final Path root;
  private final Flaw flaw;
  private final Map<Object, Inode> inodes = new HashMap<>();
  private long callsUntilCrash = -1;
  private volatile boolean full;

  /** Takes what the directory holds now to be durable. */
  public SimulatedDisk(Path root, Flaw flaw) throws IOException {
    this.root = Files.createDirectories(root);
    this.flaw = flaw;
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList()) {
        persist(path);
      }
    }
  }

  /** Lets this many calls pass, and throws a {@link Crash} in place of the next. */
  public synchronized void crashAfter(int calls) {
    callsUntilCrash = calls;
  }

  public synchronized void neverCrash() {
    callsUntilCrash = -1;
  }

  public void setFull(boolean isFull) {
    full = isFull;
  }

  @Override
  public synchronized void makeRoom(long bytes) {
    countCall();
  }

  @Override
  public boolean hasRoomFor(long bytes) {
    return !full;
  }

  @Override
  public synchronized void force(Path file, FileChannel channel) throws IOException {
    countCall();
    if (flaw != Flaw.FORGETS_SEGMENTS || !file.toString().endsWith(".cq4")) {
      persist(file);
    }
  }

  @Override
  public synchronized void forceDirectory(Path directory) throws IOException {
    countCall();
    if (flaw != Flaw.FORGETS_DIRECTORIES && directory.startsWith(root)) {
      persist(directory);
    }
  }

  private void countCall() {
    if (callsUntilCrash-- == 0) {
      throw new Crash();
    }
  }

  private void persist(Path path) throws IOException {
    Inode inode = inodeAt(path);
    if (inode.isDirectory) {
      inode.durableEntries = entries(path);
    } else {
      inode.durableBytes = inode.bytes(inode.durableBytes);
    }
  }

  private Inode inodeAt(Path path) throws IOException {
    Object number = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    if (!inodes.containsKey(number)) {
      inodes.put(number, new Inode(path));
    }
    return inodes.get(number);
  }

  private Map<String, Inode> entries(Path directory) throws IOException {
    Map<String, Inode> entries = new TreeMap<>();
    if (Files.isDirectory(directory)) {
      try (Stream<Path> paths = Files.list(directory)) {
        for (Path path : paths.toList()) {
          entries.put(path.getFileName().toString(), inodeAt(path));
        }
      }
    }
    return entries;
  }

  /** Writes to another directory one of the states that a power cut could leave now. */
  public synchronized void cutPower(Path image, Random random) throws IOException {
    double[] survivalRates = {0, 0.5, 0.9, 0.99, 1};
    double survival = survivalRates[random.nextInt(survivalRates.length)];
    writeImage(inodeAt(root), root, image, random.nextLong(), survival);
  }

  /** Each file has a seed of its own, so that bytes which differ between runs affect no other. */
  private void writeImage(Inode inode, Path live, Path image, long seed, double survival)
      throws IOException {
    Random random = new Random(seed);
    if (!inode.isDirectory) {
      Files.write(image, tear(inode.durableBytes, inode.bytes(new byte[0]), random, survival));
      return;
    }
    Files.createDirectories(image);
    Map<String, Inode> current = entries(live);
    Set<String> names = new TreeSet<>(current.keySet());
    names.addAll(inode.durableEntries.keySet());
    for (String name : names) {
      Inode found = (random.nextDouble() < survival ? current : inode.durableEntries).get(name);
      if (found != null) {
        writeImage(found, live.resolve(name), image.resolve(name), random.nextLong(), survival);
      }
    }
  }

  private static byte[] tear(byte[] durable, byte[] current, Random random, double survival) {
    int length = (random.nextDouble() < survival ? current : durable).length;
    byte[] image = Arrays.copyOf(durable, length);
    int written = Math.min(length, current.length);
    for (int start = 0; start < written; start += SECTOR_BYTES) {
      int end = Math.min(written, start + SECTOR_BYTES);
      if (random.nextDouble() < survival) {
        System.arraycopy(current, start, image, start, end - start);
      } else if (survival > 0 && random.nextBoolean()) {
        for (int at = start; at < end; at++) {
          // A write does not harm the bytes that it leaves as they were.
          image[at] = image[at] == current[at] ? image[at] : (byte) (current[at] ^ at);
        }
      }
    }
    return image;
  }

  @Override
  public synchronized void close() throws IOException {
    for (Inode inode : inodes.values()) {
      inode.open.close();
    }
  }
}
