package dev.warren.cluster.raft;

import dev.warren.codec.record.Tag;
import java.util.List;

/**
 * The membership of a Raft group, as peer ids.
 *
 * @param index the index of the entry that set it
 * @param all the voters and the learners
 */
@Tag("Members")
public record GroupMembers(
    @Tag("index") long index, @Tag("all") List<String> all, @Tag("voters") List<String> voters) {
  /** The content of a log entry that changes the membership. */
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
