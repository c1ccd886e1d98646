package dev.warren.cluster.topology;

import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.codec.record.Tag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists a cluster's members and Raft groups. It is immutable, and part of the topology's snapshot.
 *
 * @param entries in order of name
 * @param dismissed the peer ids that may never come back
 */
@Tag("Roster")
public record Roster(
    @Tag("seats") List<Entry> entries,
    @Tag("dismissed") List<String> dismissed,
    @Tag("groups") List<GroupFiles.Definition> groups) {
  /** A member, and the last of its proposals that was applied. */
  @Tag("Seat")
  public record Entry(
      @Tag("member") Member member,
      @Tag("retiring") boolean retiring,
      @Tag("boot") long boot,
      @Tag("number") long number) {}

  static Roster of(ClusterOrigin origin) {
    return new Roster(
        origin.founders().stream().map(member -> new Entry(member, false, 0, 0)).toList(),
        List.of(),
        List.of());
  }

  public @Nullable Entry entry(String node) {
    return entries.stream()
        .filter(entry -> entry.member.name().equals(node))
        .findAny()
        .orElse(null);
  }

  public List<Member> members() {
    return entries.stream().map(Entry::member).toList();
  }

  /** Those of these nodes that are members, in the order given. */
  public List<Member> members(List<String> nodes) {
    return nodes.stream().map(this::entry).filter(Objects::nonNull).map(Entry::member).toList();
  }

  /** Returns the members that queues may be placed on. */
  public List<String> staying() {
    return entries.stream()
        .filter(entry -> !entry.retiring)
        .map(entry -> entry.member.name())
        .toList();
  }

  /**
   * Returns the roster with this proposal recorded, or null if it is a duplicate or from a stale
   * member or run.
   */
  @Nullable Roster recording(Proposal proposal) {
    Entry entry = entry(Member.nameOf(proposal.peerId()));
    if (entry == null
        || !entry.member.peerId().equals(proposal.peerId())
        || proposal.boot() < entry.boot) {
      return null;
    } else if (proposal.boot() == entry.boot && proposal.number() <= entry.number) {
      return proposal.number() == 0 ? this : null;
    }
    return with(new Entry(entry.member, entry.retiring, proposal.boot(), proposal.number()));
  }

  Roster after(RosterChange change) {
    if (change instanceof RosterChange.Admit admit) {
      Member member = admit.member();
      return dismissed.contains(member.peerId())
              || members().stream().anyMatch(m -> m.id().equals(member.id()))
          ? this
          : without(member.name()).withLostGroupsOf(member).with(new Entry(member, false, 0, 0));
    } else if (change instanceof RosterChange.Retire retire) {
      Entry entry = entry(retire.node());
      return entry == null || staying().equals(List.of(retire.node()))
          ? this
          : with(new Entry(entry.member, true, entry.boot, entry.number));
    } else if (change instanceof RosterChange.Dismiss dismiss) {
      return without(dismiss.node());
    }
    String lost = ((RosterChange.Abandon) change).group();
    return new Roster(
        entries, dismissed, groups.stream().filter(g -> !g.name().equals(lost)).toList());
  }

  /**
   * Adds a group for a shard that a queue names for the first time, with the present members as
   * voters.
   */
  Roster withGroupFor(String shard) {
    if (!ShardNames.isReplicated(shard) || groups.stream().anyMatch(g -> g.name().equals(shard))) {
      return this;
    }
    List<String> founders = members(ShardNames.nodes(shard)).stream().map(Member::peerId).toList();
    return new Roster(entries, dismissed, plus(groups, new GroupFiles.Definition(shard, founders)));
  }

  /**
   * Recreates, with the new member as only voter, its groups that have no replica left to add it.
   */
  private Roster withLostGroupsOf(Member newcomer) {
    List<GroupFiles.Definition> changed = new ArrayList<>();
    for (GroupFiles.Definition group : groups) {
      List<String> nodes = ShardNames.nodes(group.name());
      boolean lost = nodes.contains(newcomer.name()) && members(nodes).isEmpty();
      changed.add(
          lost ? new GroupFiles.Definition(group.name(), List.of(newcomer.peerId())) : group);
    }
    return new Roster(entries, dismissed, List.copyOf(changed));
  }

  private Roster with(Entry entry) {
    List<Entry> changed = new ArrayList<>(others(entry.member.name()));
    changed.add(entry);
    changed.sort(Comparator.comparing(each -> each.member.name()));
    return new Roster(List.copyOf(changed), dismissed, groups);
  }

  private Roster without(String node) {
    Entry entry = entry(node);
    return entry == null
        ? this
        : new Roster(others(node), plus(dismissed, entry.member.peerId()), groups);
  }

  private List<Entry> others(String node) {
    return entries.stream().filter(entry -> !entry.member.name().equals(node)).toList();
  }

  private static <T> List<T> plus(List<T> list, T element) {
    return Stream.concat(list.stream(), Stream.of(element)).toList();
  }
}
