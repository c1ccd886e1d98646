package dev.warren.cluster.raft;

import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;

/**
 * The fixed context of one Raft group on this node: its files, its links and the node's services.
 *
 * @param self this node's peer id
 * @param linkSet the group's links, whose loop runs the replica
 */
public record Group(
    String self,
    GroupFiles files,
    int segmentBytes,
    LinkSet linkSet,
    Network network,
    Platform platform) {
  public String name() {
    return files.definition().name();
  }

  RaftFrames frames() {
    return new RaftFrames(name());
  }
}
