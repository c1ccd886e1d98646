package dev.warren.cluster.raft;

import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import dev.warren.concurrent.LogEvents;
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
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Manages one Raft group's directory: its {@code journal}, its {@code vote}, perhaps an {@code
 * incoming} snapshot, and perhaps a {@code damaged} journal. While the last exists, the journal may
 * lack entries that this node has acknowledged.
 */
public final class GroupFiles {
  private static final String JOURNAL = "journal";
  private static final String DAMAGED = "damaged";
  private static final String INCOMING = "incoming";

  /** A group's name and its first voters, as stored. */
  @Tag("Started")
  public record Definition(@Tag("name") String name, @Tag("founders") List<String> founders) {}

  @Tag("Vote")
  public record Vote(@Tag("term") int term, @Tag("candidate") @Nullable String candidate) {
    /** Raises the term, since a snapshot may be from a later one than this node has heard of. */
    Vote atLeastIn(int minTerm) {
      return term >= minTerm ? this : new Vote(minTerm, null);
    }
  }

  private final Path cluster;
  private final Path directory;
  private final Definition definition;
  private final Disk disk;

  /** Changes whenever the journal is replaced, since segment numbers then mean other files. */
  private volatile String lineage = UUID.randomUUID().toString();

  public GroupFiles(Path cluster, Definition definition, Disk disk) {
    this.cluster = cluster;
    this.definition = definition;
    this.disk = disk;
    directory = directoryOf(cluster, definition.name);
  }

  public static Path directoryOf(Path cluster, String group) {
    return groupsIn(cluster)
        .resolve(UUID.nameUUIDFromBytes(group.getBytes(StandardCharsets.UTF_8)).toString());
  }

  /** Returns the journals in a group's directory that may hold the only copy of an entry. */
  public static List<Path> journalsIn(Path group) {
    return Stream.of(JOURNAL, DAMAGED, INCOMING).map(group::resolve).filter(Files::exists).toList();
  }

  public static Path groupsIn(Path cluster) {
    return cluster.resolve("groups");
  }

  public Definition definition() {
    return definition;
  }

  public Path directory() {
    return directory;
  }

  public Path journal() {
    return directory.resolve(JOURNAL);
  }

  Disk disk() {
    return disk;
  }

  String lineage() {
    return lineage;
  }

  /** Whether it has a part of another node's journal. */
  public boolean hasIncoming() {
    return Files.exists(incoming());
  }

  Path incoming() {
    return directory.resolve(INCOMING);
  }

  Path damaged() {
    return directory.resolve(DAMAGED);
  }

  /** Marks that even the damaged files do not show where the log ended. */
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
        journal, AppliedPosition.initial(definition.founders).appendTo(Unpooled.buffer()), disk);
  }

  /** Throws {@link DamagedJournalException} if it cannot be read. */
  public Vote vote() throws IOException {
    Snapshots.verify(voteDirectory(), disk.encryption());
    return RecordCodec.read(Snapshots.state(voteDirectory(), disk.encryption()), Vote.class);
  }

  public void saveVote(Vote vote) throws IOException {
    Snapshots.save(voteDirectory(), Unpooled.wrappedBuffer(RecordCodec.toBytes(vote)), disk);
  }

  /** Finishes what a crash interrupted, and verifies all that the checkpoint covers. */
  void check() throws IOException {
    if (isMidInstall()) {
      move(incoming(), journal());
    }
    for (Path leftover : List.of(incoming(), rebuilt(), replaced())) {
      Directories.deleteTree(leftover, disk);
    }
    try {
      if (Files.exists(journal()) || !isDamaged()) {
        Snapshots.verify(journal(), disk.encryption());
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
    try (DamagedLog damaged = new DamagedLog(damaged(), disk.encryption())) {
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
    LogEvents.of("storage.damaged")
        .error(
            "Found {}. Group {} is repaired from the other nodes, and until then votes for none"
                + " that has less than it had",
            damage.getMessage(),
            definition.name);
    if (isDamaged() || !Files.exists(journal())) {
      discardJournal(EntryId.UNKNOWN);
    } else {
      move(journal(), damaged());
    }
  }

  /** Deletes the journal, and records only where its log ended. */
  void discardJournal(EntryId end) throws IOException {
    Snapshots.save(discardedEndDirectory(), end.write(Unpooled.buffer()), disk);
    PrivateFiles.createDirectories(incomplete());
    disk.forceDirectory(damaged());
    disk.forceDirectory(directory);
    Directories.deleteTree(journal(), disk);
  }

  /** Returns where the log of a discarded journal ended, if that is known. */
  EntryId discardedEnd() throws IOException {
    try {
      Snapshots.verify(discardedEndDirectory(), disk.encryption());
      return EntryId.read(Snapshots.state(discardedEndDirectory(), disk.encryption()));
    } catch (DamagedJournalException missingOrUnreadable) {
      return EntryId.UNKNOWN;
    }
  }

  /** Returns whether a crash came between the two renames that install a snapshot. */
  private boolean isMidInstall() {
    return !Files.exists(journal()) && Files.exists(replaced()) && Files.exists(incoming());
  }

  public boolean isDamaged() {
    return Files.exists(damaged());
  }

  boolean isIncomplete() {
    return Files.exists(incomplete());
  }

  /**
   * Deletes the damaged files, once the log is complete again or the operator has given up the
   * rest.
   */
  void markRepaired() throws IOException {
    move(damaged(), replaced());
    Directories.deleteTree(replaced(), disk);
    LogEvents.of("storage.repaired").info("Group {} is repaired", definition.name);
  }

  /** Replaces the journal with the incoming snapshot, which is synced and verified. */
  void installCopy() throws IOException {
    lineage = UUID.randomUUID().toString();
    move(journal(), replaced());
    move(incoming(), journal());
    Directories.deleteTree(replaced(), disk);
  }

  private void move(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(directory);
  }

  /** Lists the damage in a stopped node's copy, and changes nothing. */
  public List<Damage> inspect() throws IOException {
    Inspection journal = new Inspection(isMidInstall() ? incoming() : journal(), disk.encryption());
    journal.findDamage();
    List<Damage> found = new ArrayList<>(journal.damage());
    found.addAll(new Inspection(voteDirectory(), disk.encryption()).damage());
    if (isDamaged()) {
      found.add(
          new Damage(
              damaged(), 0, "it was damaged, and has not been repaired from another node yet"));
    }
    return found;
  }

  /**
   * Makes a stopped replica its group's only member, and commits all of its undamaged log. Raft
   * itself cannot do that without a majority.
   */
  public void keepAlone(String self, int segmentBytes) throws IOException {
    check();
    RaftLog log = openLog(JournalOptions.inline(segmentBytes, disk));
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
      markRepaired();
    }
  }
}
