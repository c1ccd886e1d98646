package dev.warren.cluster.raft;

import io.microraft.RaftEndpoint;
import java.util.Collection;
import java.util.List;

/** A member of a group, as MicroRaft knows it. Its hash code is the same in every run. */
record RaftPeer(String id) implements RaftEndpoint {
  @Override
  public Object getId() {
    return id;
  }

  static List<RaftEndpoint> all(List<String> ids) {
    return ids.stream().<RaftEndpoint>map(RaftPeer::new).toList();
  }

  static List<String> ids(Collection<RaftEndpoint> peers) {
    return peers.stream().map(RaftPeer::idOf).toList();
  }

  static String idOf(RaftEndpoint peer) {
    return ((RaftPeer) peer).id;
  }
}
