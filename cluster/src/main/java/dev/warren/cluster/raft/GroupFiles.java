package dev.warren.cluster.raft;

import dev.warren.broker.shard.LogPlace;
import dev.warren.storage.Damage;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.Inspection;
import dev.warren.storage.Snapshots;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Where the groups keep their files: {@code raft/ID} is Ratis's, and {@code groups/ID} has the
 * group's journal.
 */
public final class GroupFiles {
  /** A group that has run on this node, and its first voters. */
  public record Started(String name, List<String> founders) {}

  /** Keeps the list of groups. From then on, a group's missing log is a lost one. */
  public interface Register {
    void add(Started group) throws IOException;
  }

  private static final int MOST_OPENED = 64;

  private final Path root;
  private final Disk disk;
  private final Register register;

  public GroupFiles(Path root, Disk disk, Register register) {
    this.root = root;
    this.disk = disk;
    this.register = register;
  }

  Path raft() {
    return root.resolve("raft");
  }

  Path pinned() {
    return root.resolve("pinned");
  }

  Path journal(String group) {
    return directory(group).resolve("journal");
  }

  Path incoming(String group) {
    return directory(group).resolve("incoming");
  }

  private Path outgoing(String group) {
    return directory(group).resolve("replaced");
  }

  private Path directory(String group) {
    return root.resolve("groups").resolve(Group.idOf(group).getUuid().toString());
  }

  Path log(String group) {
    return raft().resolve(Group.idOf(group).getUuid().toString()).resolve("current");
  }

  Disk disk() {
    return disk;
  }

  boolean hasLog(String group) {
    return Files.exists(log(group));
  }

  long firstInLog(String group) throws IOException {
    return Directories.list(log(group)).stream()
        .filter(LogCheck::isSegment)
        .mapToLong(LogCheck::firstIndex)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** Opens finished files of a log that end by this entry, though not any number of them. */
  List<FileChannel> openLogUpTo(String group, long index) throws IOException {
    List<FileChannel> opened = new ArrayList<>();
    for (Path file : Directories.list(log(group))) {
      if (opened.size() < MOST_OPENED && LogCheck.endsBy(file, index)) {
        try {
          opened.add(FileChannel.open(file));
        } catch (IOException goneOrNoDescriptorLeft) {
          // Holding it would only have saved time.
        }
      }
    }
    return opened;
  }

  void created(String group, List<String> founders) throws IOException {
    forceUpToRoot(log(group));
    forceUpToRoot(journal(group));
    register.add(new Started(group, founders));
  }

  private void forceUpToRoot(Path directory) throws IOException {
    for (Path at = directory; at != null && at.startsWith(root); at = at.getParent()) {
      disk.forceDirectory(at);
    }
  }

  /**
   * Reads all files of these groups, and deletes those of any whose start was cut short.
   *
   * @throws DamagedJournalException if something that this node had acknowledged is not there
   */
  public void check(List<Started> groups) throws IOException {
    Directories.deleteTree(pinned());
    Set<Path> known = new HashSet<>();
    for (Started group : groups) {
      checkGroup(group.name);
      known.add(directory(group.name).getFileName());
    }
    for (Path parent : List.of(raft(), root.resolve("groups"))) {
      for (Path directory : Directories.list(parent)) {
        if (!known.contains(directory.getFileName())) {
          Directories.deleteTree(directory);
        }
      }
    }
  }

  private void checkGroup(String group) throws IOException {
    if (!Files.exists(journal(group)) && Files.exists(outgoing(group))) {
      installIncoming(group);
    }
    Directories.deleteTree(incoming(group));
    Directories.deleteTree(outgoing(group));
    Snapshots.verify(journal(group));
    checkLog(Snapshots.state(journal(group)), LogCheck.recover(log(group), disk));
    Snapshots.upgrade(journal(group), disk);
  }

  /** As {@link #check} for one group, but changes nothing and lists what it finds. */
  public List<Damage> inspect(String group) throws IOException {
    boolean midInstall = !Files.exists(journal(group)) && Files.exists(outgoing(group));
    Inspection journal = new Inspection(midInstall ? incoming(group) : journal(group));
    List<Damage> found = new ArrayList<>(journal.damage());
    try {
      List<LogCheck.Segment> log = LogCheck.read(log(group));
      if (journal.hasCheckpoint()) {
        checkLog(journal.state(), log);
      }
    } catch (DamagedJournalException e) {
      found.add(e.damage());
    }
    return found;
  }

  private static void checkLog(ByteBuf state, List<LogCheck.Segment> log) {
    long next = LogPlace.atEndOf(state).index() + 1;
    List<LogCheck.Segment> segments = new ArrayList<>(log);
    segments.sort(Comparator.comparingLong(LogCheck.Segment::firstIndex));
    for (LogCheck.Segment segment : segments) {
      if (segment.firstIndex() > next) {
        throw new DamagedJournalException(segment.file(), 0, "the entries before it are missing");
      }
      next = Math.max(next, segment.lastIndex() + 1);
    }
  }

  /** Puts a fetched and verified snapshot in the journal's place, and returns that place. */
  Path installIncoming(String group) throws IOException {
    if (Files.exists(journal(group))) {
      Files.move(journal(group), outgoing(group), StandardCopyOption.ATOMIC_MOVE);
    }
    Files.move(incoming(group), journal(group), StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(directory(group));
    Directories.deleteTree(outgoing(group));
    return journal(group);
  }
}
