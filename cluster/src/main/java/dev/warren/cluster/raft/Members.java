package dev.warren.cluster.raft;

import java.util.List;

/**
 * The peers of a group, by their peer ids. It is stored.
 *
 * @param index of the entry that made it so
 * @param all the voters, and those that are catching up to become voters
 */
public record Members(long index, List<String> all, List<String> voters) {
  /** The content of an entry that changes them. It is stored. */
  public record Change(List<String> all, List<String> voters, String peer, boolean removes) {}

  int majority() {
    return voters.size() / 2 + 1;
  }
}
