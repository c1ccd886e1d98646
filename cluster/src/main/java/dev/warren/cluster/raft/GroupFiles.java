package dev.warren.cluster.raft;

import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import dev.warren.storage.Damage;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.DamagedLog;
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
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One group's directory. Beside its {@code journal} and {@code vote} it may have a copy that is
 * {@code incoming}, and what was {@code damaged}. As long as it has that, the journal may lack
 * entries that this node had acknowledged.
 */
public final class GroupFiles {
  private static final Logger LOG = LoggerFactory.getLogger(GroupFiles.class);

  /** A group, and its first voters. It is stored. */
  @Tag("Started")
  public record Started(@Tag("name") String name, @Tag("founders") List<String> founders) {}

  @Tag("Vote")
  public record Vote(@Tag("term") int term, @Tag("candidate") @Nullable String candidate) {
    /** A copied journal may be of a later term than this node has heard of. */
    Vote atLeastIn(int least) {
      return term >= least ? this : new Vote(least, null);
    }
  }

  private final Path cluster;
  private final Path directory;
  private final Started started;
  private final Disk disk;

  /** Changes whenever a segment of some number may have become another. */
  private volatile String lineage = UUID.randomUUID().toString();

  public GroupFiles(Path cluster, Started started, Disk disk) {
    this.cluster = cluster;
    this.started = started;
    this.disk = disk;

    directory =
        groupsIn(cluster)
            .resolve(
                UUID.nameUUIDFromBytes(started.name.getBytes(StandardCharsets.UTF_8)).toString());
  }

  public static Path groupsIn(Path cluster) {
    return cluster.resolve("groups");
  }

  public Started started() {
    return started;
  }

  public Path directory() {
    return directory;
  }

  public Path journal() {
    return directory.resolve("journal");
  }

  Disk disk() {
    return disk;
  }

  String lineage() {
    return lineage;
  }

  Path incoming() {
    return directory.resolve("incoming");
  }

  Path damaged() {
    return directory.resolve("damaged");
  }

  /** Says that not even the damaged files show where the log ended. */
  private Path incomplete() {
    return damaged().resolve("incomplete");
  }

  private Path discardedEndDirectory() {
    return damaged().resolve("end");
  }

  private Path rebuilt() {
    return directory.resolve("rebuilt");
  }

  private Path replaced() {
    return directory.resolve("replaced");
  }

  private Path voteDirectory() {
    return directory.resolve("vote");
  }

  /** Makes the files of a group that this node has not run yet. */
  public void create() throws IOException {
    Directories.deleteTree(directory);
    begin(journal());
    saveVote(new Vote(0, null));
    for (Path made : List.of(directory, groupsIn(cluster), cluster)) {
      disk.forceDirectory(made);
    }
  }

  private void begin(Path journal) throws IOException {
    Snapshots.begin(
        journal, AppliedPosition.atFounding(started.founders).appendTo(Unpooled.buffer()), disk);
  }

  /** Throws {@link DamagedJournalException} if it cannot be read. */
  public Vote vote() throws IOException {
    Snapshots.verify(voteDirectory());
    return RecordCodec.read(Snapshots.state(voteDirectory()), Vote.class);
  }

  public void saveVote(Vote vote) throws IOException {
    Snapshots.save(voteDirectory(), Unpooled.wrappedBuffer(RecordCodec.toBytes(vote)), disk);
  }

  /** Ends what a crash has cut short, and reads all that the checkpoint covers. */
  void check() throws IOException {
    if (!Files.exists(journal()) && Files.exists(replaced()) && Files.exists(incoming())) {
      move(incoming(), journal());
    }
    for (Path leftover : List.of(incoming(), rebuilt(), replaced())) {
      Directories.deleteTree(leftover);
    }
    try {
      if (Files.exists(journal()) || !isDamaged()) {
        Snapshots.verify(journal());
      }
    } catch (DamagedJournalException damage) {
      setAside(damage);
    }
  }

  /** Opens the journal or, if that is damaged, its sound part. */
  RaftLog openLog(JournalOptions options) throws IOException {
    if (Files.exists(journal())) {
      try {
        return new RaftLog(journal(), options);
      } catch (DamagedJournalException damage) {
        setAside(damage);
      }
    }
    lineage = UUID.randomUUID().toString();
    try (DamagedLog damaged = new DamagedLog(damaged())) {
      if (damaged.hasSoundCheckpoint()) {
        damaged.copySoundPart(rebuilt(), disk);
      } else {
        begin(rebuilt());
      }
    }
    move(rebuilt(), journal());
    return new RaftLog(journal(), options);
  }

  private void setAside(DamagedJournalException damage) throws IOException {
    LOG.error(
        "Found {}. Group {} is mended from the other nodes, and until then votes for none that has less than it had",
        damage.getMessage(),
        started.name);
    if (isDamaged() || !Files.exists(journal())) {
      discardJournal(EntryId.UNKNOWN);
    } else {
      move(journal(), damaged());
    }
  }

  /** Gives up the journal, and remembers only how far its log went. */
  void discardJournal(EntryId end) throws IOException {
    Snapshots.save(discardedEndDirectory(), end.write(Unpooled.buffer()), disk);
    PrivateFiles.createDirectories(incomplete());
    disk.forceDirectory(damaged());
    disk.forceDirectory(directory);
    Directories.deleteTree(journal());
  }

  /** Where the log of a discarded journal ended, if that is known. */
  EntryId discardedEnd() throws IOException {
    try {
      Snapshots.verify(discardedEndDirectory());
      return EntryId.read(Snapshots.state(discardedEndDirectory()));
    } catch (DamagedJournalException missingOrUnreadable) {
      return EntryId.UNKNOWN;
    }
  }

  boolean isDamaged() {
    return Files.exists(damaged());
  }

  boolean isIncomplete() {
    return Files.exists(incomplete());
  }

  /** The journal again has all that it had, or the operator has given the rest up. */
  void mended() throws IOException {
    move(damaged(), replaced());
    Directories.deleteTree(replaced());
    LOG.info("Group {} is mended", started.name);
  }

  /** Puts a copy that is synced and verified in the journal's place. */
  void installCopy() throws IOException {
    lineage = UUID.randomUUID().toString();
    move(journal(), replaced());
    move(incoming(), journal());
    Directories.deleteTree(replaced());
  }

  private void move(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(directory);
  }

  /** Lists the damage in a stopped node's copy, and changes nothing. */
  public List<Damage> inspect() throws IOException {
    boolean midInstall =
        !Files.exists(journal()) && Files.exists(replaced()) && Files.exists(incoming());
    Inspection journal = new Inspection(midInstall ? incoming() : journal());
    journal.replay(
        new Inspection.Reader() {
          @Override
          public void commands(ByteBuf bytes, int start, int end, long base) {}

          @Override
          public void gap(long mostBytes) {}
        });
    List<Damage> found = new ArrayList<>(journal.damage());
    found.addAll(new Inspection(voteDirectory()).damage());
    if (isDamaged()) {
      found.add(
          new Damage(
              damaged(), 0, "it was damaged, and has not been mended from another node yet"));
    }
    return found;
  }

  /**
   * Makes a stopped replica its group's only member, with all of its log that is sound as
   * committed. Raft has no way to do that without a majority.
   */
  public void keepAlone(String self, int segmentBytes) throws IOException {
    check();
    RaftLog log =
        openLog(
            new JournalOptions(
                segmentBytes, disk, Runnable::run, Runnable::run, () -> {}, failure -> {}));
    try (Journal journal = log.journal) {
      int term = vote().atLeastIn(log.last().term()).term + 1;
      saveVote(new Vote(term, self));
      long index = log.lastIndex() + 1;
      log.appendOwn(
          new EntryId(index, term),
          0,
          new GroupMembers.Change(List.of(self), List.of(self), self, false));
      log.appendOwn(new EntryId(index + 1, term), index, null);
      journal.syncNow();
    }
    if (isDamaged()) {
      mended();
    }
  }
}
