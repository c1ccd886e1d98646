package dev.warren.broker.salvage;

import dev.warren.broker.node.SingleNode;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.message.Message;
import dev.warren.queues.state.SalvagedQueues;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.Inspection;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * A directory in which a member has set its damaged data aside. After a forced recovery it may hold
 * the only copy of some messages, so an erasure does not delete it, but salvages all other messages
 * into journals of a single node. Those take the groups' place, and a crash only repeats a step.
 */
final class SetAsideData {
  private static final int RESIDENT_ENTRIES = ShardSizes.DEFAULT.residentEntries();

  private final Path directory;
  private final MemberLayout layout;
  private final Disk disk;
  private final Path shards;

  // A journal's encryption goes by its name, which is the same in all of these.
  private final Path drafts;
  private final Path whole;
  private final Path scratch;

  SetAsideData(Path directory, MemberLayout layout, Disk disk) {
    this.layout = layout;
    this.directory = directory;
    this.disk = disk;
    shards = directory.resolve(SingleNode.SHARDS_DIRECTORY);
    drafts = directory.resolve("drafts");
    whole = directory.resolve("whole");
    scratch = directory.resolve("scratch");
  }

  /** Returns how many messages passed the test, which is given their queue's id. */
  long erase(BiPredicate<Long, Message> covered, boolean dryRun) throws IOException {
    for (Path journal : Directories.list(whole)) {
      install(journal);
    }
    long found = 0;
    for (Path journal : Directories.list(shards)) {
      found += salvage(journal, false, journal.getFileName().toString(), covered, dryRun);
    }
    for (Path group : layout.queueGroups(directory)) {
      found += salvageGroup(group, covered, dryRun);
    }
    for (Path leftover : List.of(drafts, whole, scratch)) {
      Directories.deleteTree(leftover, disk);
    }
    return found;
  }

  private long salvageGroup(Path group, BiPredicate<Long, Message> covered, boolean dryRun)
      throws IOException {
    long found = 0;
    for (Path journal : layout.journals(group)) {
      String name = group.getFileName() + "-" + journal.getFileName();
      if (Inspection.hasFiles(journal) && !Files.exists(shards.resolve(name))) {
        found += salvage(journal, true, name, covered, dryRun);
      }
    }
    if (!dryRun) {
      Directories.deleteTree(group, disk);
    }
    return found;
  }

  private long salvage(
      Path from,
      boolean replicated,
      String name,
      BiPredicate<Long, Message> covered,
      boolean dryRun)
      throws IOException {
    Directories.deleteTree(scratch);
    Inspection journal = new Inspection(from, disk.encryption());
    try (Journal overlay =
        journal.overlay(
            scratch.resolve(name),
            JournalOptions.inline(ShardSizes.DEFAULT.segmentBytes(), disk))) {
      SalvagedQueues queues =
          SalvagedQueues.of(
              replicated ? layout.commands(journal) : journal,
              overlay,
              id -> null,
              List.of(),
              RESIDENT_ENTRIES);
      long found = queues.removeIf(covered);
      // Only a salvaged journal that is intact is sure to hold nothing but its queues' messages.
      if (!dryRun && (found > 0 || replicated || !journal.damage().isEmpty())) {
        write(queues, name, Directories.size(from));
      }
      return found;
    }
  }

  private void write(SalvagedQueues queues, String name, long maxBytes) throws IOException {
    Directories.deleteTree(drafts);
    if (!disk.hasRoomFor(maxBytes)) {
      throw new IOException(
          "%s needs %d MiB of free space to be rewritten"
              .formatted(directory, (maxBytes >> 20) + 1));
    }
    try (Journal draft =
        Journal.open(
            drafts.resolve(name), JournalOptions.inline(ShardSizes.DEFAULT.segmentBytes(), disk))) {
      queues.copyTo(draft, queues.queueIds(), RESIDENT_ENTRIES);
    }
    install(moveInto(whole, drafts.resolve(name)));
  }

  private void install(Path journal) throws IOException {
    Directories.deleteTree(shards.resolve(journal.getFileName()));
    moveInto(shards, journal);
  }

  private Path moveInto(Path parent, Path journal) throws IOException {
    PrivateFiles.createDirectories(parent);
    disk.forceDirectory(directory);
    Path moved =
        Files.move(journal, parent.resolve(journal.getFileName()), StandardCopyOption.ATOMIC_MOVE);
    disk.forceDirectory(parent);
    return moved;
  }
}
