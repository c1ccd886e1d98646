package dev.warren.cluster.net;

import dev.warren.codec.record.Tag;

/**
 * One node with one data directory. A node that has lost its data keeps its name and has a new id,
 * so nothing that the old one promised is expected of it.
 */
@Tag("Member")
public record Member(
    @Tag("name") String name,
    @Tag("id") String id,
    @Tag("host") String host,
    @Tag("port") int port) {
  /** What Raft knows it by. */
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
