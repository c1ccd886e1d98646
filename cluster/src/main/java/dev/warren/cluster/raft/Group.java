package dev.warren.cluster.raft;

import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;

/**
 * What a replica knows of its group and of the node that it runs on.
 *
 * @param self this node's peer id
 * @param linkSet the group's own, whose loop runs the replica
 */
public record Group(
    String self,
    GroupFiles files,
    int segmentBytes,
    LinkSet linkSet,
    Network network,
    Platform platform) {
  public String name() {
    return files.started().name();
  }

  RaftFrames frames() {
    return new RaftFrames(name());
  }
}
