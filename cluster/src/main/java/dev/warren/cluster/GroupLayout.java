package dev.warren.cluster;

import dev.warren.broker.salvage.MemberLayout;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.raft.StoppedLog;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.cluster.upgrade.OldGroup;
import dev.warren.storage.Directories;
import dev.warren.storage.Inspection;
import dev.warren.storage.StoppedJournal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Shows a salvage the groups in a member's directory. */
public final class GroupLayout implements MemberLayout {
  @Override
  public boolean isOld(Path member) {
    return OldGroup.anyIn(member);
  }

  @Override
  public List<Path> queueGroups(Path member) throws IOException {
    Path topology = GroupFiles.directoryOf(member, TopologyGroup.NAME);
    return Directories.list(GroupFiles.groupsIn(member)).stream()
        .filter(group -> !group.equals(topology))
        .toList();
  }

  @Override
  public List<Path> journals(Path group) {
    return GroupFiles.journalsIn(group);
  }

  @Override
  public StoppedJournal commands(Inspection journal) {
    return new StoppedLog(journal);
  }
}
