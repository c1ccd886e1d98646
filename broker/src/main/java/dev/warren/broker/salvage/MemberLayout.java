package dev.warren.broker.salvage;

import dev.warren.storage.Inspection;
import dev.warren.storage.StoppedJournal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** How the queues lie in the files of a cluster's member. */
public interface MemberLayout {
  /** Whether this directory is in format 1, which only an upgrade can read. */
  boolean isOld(Path member);

  /** Returns the directories of the groups that hold queues. */
  List<Path> queueGroups(Path member) throws IOException;

  /** Returns where a group may have a journal. */
  List<Path> journals(Path group);

  /** Reads a group's journal as a single node's, with only the commands of its log. */
  StoppedJournal commands(Inspection journal);
}
