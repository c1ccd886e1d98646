package dev.warren.cluster.raft;

import dev.warren.codec.record.Tag;
import java.util.List;

/**
 * The peers of a group, by their peer ids.
 *
 * @param index of the entry that made it so
 * @param all the voters, and those that are catching up to become voters
 */
@Tag("Members")
public record GroupMembers(
    @Tag("index") long index, @Tag("all") List<String> all, @Tag("voters") List<String> voters) {
  /** The content of an entry that changes them. */
  @Tag("Change")
  public record Change(
      @Tag("all") List<String> all,
      @Tag("voters") List<String> voters,
      @Tag("peer") String peer,
      @Tag("removes") boolean removes) {}

  int majority() {
    return voters.size() / 2 + 1;
  }
}
