package dev.warren.cluster.net;

import dev.warren.codec.record.Tag;

/**
 * Identifies one node with one data directory. A node that has lost its data keeps its name and
 * gets a new id, so Raft treats it as a new peer.
 */
@Tag("Member")
public record Member(
    @Tag("name") String name,
    @Tag("id") String id,
    @Tag("host") String host,
    @Tag("port") int port) {
  /** Returns the member's id in Raft groups. */
  public String peerId() {
    return peerId(name, id);
  }

  public static String peerId(String name, String id) {
    return name + "~" + id;
  }

  public static String nameOf(String peerId) {
    return peerId.substring(0, peerId.lastIndexOf('~'));
  }
}
