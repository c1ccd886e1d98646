package dev.warren.federation.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private static final LinkId LINK = new LinkId("shovel", "/", "link");
  private static final Set<Long> IT = Set.of(Placement.hash(LINK));
  private static final List<String> NODES = List.of("a", "b", "c");
  private static final Optional<Placement.NodeLinks> KNOWS = reply(true, IT, Set.of());
  private static final Optional<Placement.NodeLinks> RUNS = reply(true, IT, IT);
  private static final Optional<Placement.NodeLinks> IGNORANT = reply(true, Set.of(), Set.of());

  private static Optional<Placement.NodeLinks> reply(
      boolean available, Set<Long> known, Set<Long> running) {
    return Optional.of(new Placement.NodeLinks(available, known, running));
  }

  /** The nodes that decide yes, when each has this reply from both of the others. */
  private static List<String> deciding(
      Optional<Placement.NodeLinks> reply, BiPredicate<Placement, LinkId> decision) {
    return NODES.stream().filter(self -> decision.test(placement(self, reply), LINK)).toList();
  }

  private static Placement placement(String self, Optional<Placement.NodeLinks> reply) {
    return new Placement(
        self,
        NODES.stream()
            .filter(node -> !node.equals(self))
            .collect(Collectors.toMap(node -> node, node -> reply)));
  }

  @Test
  void exactlyOneNodeStartsALinkThatAllKnow() {
    assertThat(deciding(KNOWS, Placement::shouldStart)).hasSize(1);
  }

  @Test
  void aLinkStaysWhereItRuns() {
    assertThat(deciding(RUNS, Placement::shouldStart)).isEmpty();
    assertThat(deciding(KNOWS, Placement::shouldYield)).isEmpty();
  }

  @Test
  void nothingStartsWhileANodeIsSilent() {
    assertThat(deciding(Optional.empty(), Placement::shouldStart)).isEmpty();
  }

  @Test
  void aNodeThatIsDrainedOrDoesNotKnowTheLinkIsNoRival() {
    assertThat(deciding(reply(false, IT, Set.of()), Placement::shouldStart)).isEqualTo(NODES);
    assertThat(deciding(IGNORANT, Placement::shouldStart)).isEqualTo(NODES);
  }

  @Test
  void afterAPartitionAllButTheHighestRankedYield() {
    assertThat(deciding(RUNS, Placement::shouldYield))
        .hasSize(2)
        .doesNotContainAnyElementsOf(deciding(KNOWS, Placement::shouldStart));
  }

  @Test
  void oneNodeCleansUpAndOnlyOnceNoneKnowsTheLink() {
    assertThat(deciding(IGNORANT, Placement::shouldSweep)).hasSize(1);
    assertThat(deciding(KNOWS, Placement::shouldSweep)).isEmpty();
  }
}
