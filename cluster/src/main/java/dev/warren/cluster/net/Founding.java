package dev.warren.cluster.net;

import java.util.List;

/**
 * How a cluster began.
 *
 * @param id the same on all of its nodes, and on no others
 * @param founders in order of name
 * @param seeder the node that supplies the first topology
 */
public record Founding(String id, List<Member> founders, String seeder) {
  public List<String> peerIds() {
    return founders.stream().map(Member::peerId).toList();
  }
}
