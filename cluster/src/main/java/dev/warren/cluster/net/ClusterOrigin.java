package dev.warren.cluster.net;

import dev.warren.codec.record.Tag;
import java.util.List;

/**
 * Identifies a cluster, and records which nodes created it.
 *
 * @param id the same on all of its nodes, and on no others
 * @param founders in order of name
 * @param seeder the node that supplies the first topology
 */
@Tag("Founding")
public record ClusterOrigin(
    @Tag("id") String id, @Tag("founders") List<Member> founders, @Tag("seeder") String seeder) {
  public List<String> peerIds() {
    return founders.stream().map(Member::peerId).toList();
  }
}
