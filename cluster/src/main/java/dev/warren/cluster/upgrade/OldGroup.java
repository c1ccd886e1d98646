package dev.warren.cluster.upgrade;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.warren.cluster.raft.AppliedPosition;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.raft.GroupMembers;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.storage.Damage;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.Inspection;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.PrivateFiles;
import dev.warren.storage.Snapshots;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Converts a Raft group from format version 1, which kept its log in {@code raft/ID}. The
 * conversion moves the old checkpoint there too, and ends by renaming that directory. Until then it
 * changes nothing that it reads, so after a crash it simply begins again.
 */
public final class OldGroup {
  private static final Logger LOG = LoggerFactory.getLogger(OldGroup.class);

  private final GroupFiles files;
  private final Disk disk;
  private final Path logs;
  private final Path old;
  private final RatisLog log;

  public OldGroup(Path cluster, GroupFiles.Definition group, Disk disk) {
    this.disk = disk;
    files = new GroupFiles(cluster, group, disk);
    logs = logsIn(cluster);
    old = logs.resolve(files.directory().getFileName());
    log = new RatisLog(old.resolve("current"));
  }

  private static Path logsIn(Path cluster) {
    return cluster.resolve("raft");
  }

  public static boolean anyIn(Path cluster) {
    return Files.exists(logsIn(cluster));
  }

  /** Deletes what is left of version 1, once every group is converted. */
  public static void deleteLeftovers(Path cluster) throws IOException {
    Directories.deleteTree(cluster.resolve("pinned"));
    Directories.deleteTree(logsIn(cluster));
  }

  public boolean exists() {
    return Files.exists(old);
  }

  private boolean isBegun() {
    return Files.exists(old.resolve(OldCheckpoint.FILE));
  }

  /** A crash may have come between the two renames that install a snapshot. */
  private Path journal() {
    return !Files.exists(files.journal()) && Files.exists(files.directory().resolve("replaced"))
        ? files.directory().resolve("incoming")
        : files.journal();
  }

  /** Lists the damage, and changes nothing. */
  public List<Damage> inspect() throws IOException {
    List<Damage> found =
        new ArrayList<>(
            isBegun() ? List.of() : new Inspection(journal(), disk.encryption()).damage());
    try {
      log.vote();
      OldCheckpoint checkpoint = OldCheckpoint.read(isBegun() ? old : journal(), disk.encryption());
      Damage damage = log.read(checkpoint.applied(), entry -> {});
      if (damage != null) {
        found.add(damage);
      }
      votersAt(checkpoint);
    } catch (DamagedJournalException e) {
      if (found.stream().noneMatch(known -> known.file().equals(e.damage().file()))) {
        found.add(e.damage());
      }
    }
    return found;
  }

  /**
   * Converts the group. A damaged log keeps its sound part, and is later repaired from a peer.
   *
   * @throws DamagedJournalException if its vote, its members or its checkpoint are damaged
   */
  public void convert(int segmentBytes) throws IOException {
    LOG.info("Converting group {} from format version 1", files.definition().name());
    GroupFiles.Vote vote = log.vote();
    if (!isBegun()) {
      Snapshots.verify(journal(), disk.encryption());
      if (!journal().equals(files.journal())) {
        move(journal(), files.journal());
      }
      move(files.journal().resolve(OldCheckpoint.FILE), old.resolve(OldCheckpoint.FILE));
    }
    OldCheckpoint checkpoint = OldCheckpoint.read(old, disk.encryption());
    List<String> voters = votersAt(checkpoint);
    cutJournalTo(checkpoint);
    Damage damage = writeJournal(checkpoint, voters, segmentBytes);
    files.saveVote(vote);
    disk.forceDirectory(files.directory());
    if (damage == null) {
      move(old, logs.resolve(old.getFileName() + ".converted"));
      return;
    }
    LOG.error(
        "Found damaged data in {}. Group {} is repaired from the other nodes, and until then votes for none",
        damage,
        files.definition().name());
    Path damaged = files.directory().resolve("damaged");
    PrivateFiles.createDirectories(damaged);
    disk.forceDirectory(files.directory());
    move(old, damaged.resolve("incomplete"));
  }

  /** The first entry after the checkpoint that names voters also shows who they were before. */
  private List<String> votersAt(OldCheckpoint checkpoint) throws IOException {
    if (checkpoint.applied().equals(AppliedPosition.INITIAL)) {
      return files.definition().founders().stream().sorted().toList();
    }
    List<RatisLog.Voters> later = new ArrayList<>();
    log.read(
        checkpoint.applied(),
        entry -> {
          if (entry.voters() != null) {
            later.add(entry.voters());
          }
        });
    if (later.isEmpty()) {
      return log.appliedVoters().union();
    }
    return later.get(0).former().isEmpty() ? later.get(0).present() : later.get(0).former();
  }

  /** Version 1 never read what followed a checkpoint, which may not have been committed. */
  private void cutJournalTo(OldCheckpoint checkpoint) throws IOException {
    for (Path path : Directories.list(files.journal())) {
      Integer size = checkpoint.segments().get(path.getFileName().toString());
      if (size == null) {
        Directories.deleteTree(path);
      } else {
        Path file = path.resolve("19700101F.cq4");
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
          disk.force(file, channel.truncate(size));
        }
      }
    }
    if (checkpoint.segments().isEmpty()) {
      // The topology's checkpoint had no records, and so no stamp to mark them with.
      Snapshots.begin(files.journal(), Unpooled.EMPTY_BUFFER, disk);
    } else {
      Files.copy(old.resolve(OldCheckpoint.FILE), files.journal().resolve(OldCheckpoint.FILE));
    }
  }

  private @Nullable Damage writeJournal(
      OldCheckpoint checkpoint, List<String> voters, int segmentBytes) throws IOException {
    boolean ofTopology = files.definition().name().equals(TopologyGroup.NAME);
    EntryConverter entries = new EntryConverter(ofTopology, checkpoint, voters);
    // Nothing here runs in the background, so every failure is thrown.
    var options =
        new JournalOptions(segmentBytes, disk, unneeded -> {}, Runnable::run, () -> {}, e -> {});
    try (Journal journal = Journal.open(files.journal(), options)) {
      journal.addTrailers(new Marks(entries));
      // A retry after a crash needs every segment of the old checkpoint.
      journal.segments().keepFrom(0);
      GroupMembers members = new GroupMembers(checkpoint.applied().index(), voters, voters);
      journal.checkpointNow(
          new AppliedPosition(
                  checkpoint.applied(), checkpoint.topologyIndex(), members, journal.end())
              .appendTo(Unpooled.buffer().writeBytes(checkpoint.stateMachinePart())));
      Damage damage =
          log.read(checkpoint.applied(), entry -> journal.appendEntry(entries.convert(entry)));
      journal.syncNow();
      journal.quiesce();
      journal.syncNow();
      return damage;
    }
  }

  /** Names the last entry in the mark that says that the journal was synced. */
  private record Marks(EntryConverter entries) implements Journal.Trailers {
    @Override
    public void endEntry(
        ByteBuf record, long payload, int bytes, long sequence, boolean continues) {
      throw new IllegalStateException("only whole entries are converted");
    }

    @Override
    public void endMark(ByteBuf record) {
      record.writeLong(entries.last().index()).writeInt(entries.last().term());
    }
  }

  private void move(Path from, Path to) throws IOException {
    Files.move(from, to, ATOMIC_MOVE);
    disk.forceDirectory(Objects.requireNonNull(to.getParent()));
    disk.forceDirectory(Objects.requireNonNull(from.getParent()));
  }
}
