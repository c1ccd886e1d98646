package dev.warren.queues.definition;

import dev.warren.codec.FieldTable;
import dev.warren.queues.message.Notes;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How many nodes of a cluster keep a copy of a durable queue.
 *
 * @param nodes the nodes that must have it, if a policy names any
 */
public record Copies(int count, List<String> nodes) {
  private static final int MIN_FOR_A_MAJORITY = 3;

  static Copies of(FieldTable arguments, FieldTable policy) {
    return switch (Objects.toString(policy.text("ha-mode"), "")) {
      case "all" -> new Copies(Integer.MAX_VALUE, List.of());
      case "exactly" -> exactly(policy.number("ha-params"));
      case "nodes" -> {
        List<String> nodes = Notes.texts(policy.get("ha-params")).stream().distinct().toList();
        yield new Copies(exactly((long) nodes.size()).count, nodes);
      }
      default ->
          exactly(
              Stream.of(
                      policy.number("target-group-size"),
                      arguments.number("x-quorum-initial-group-size"),
                      arguments.number("x-initial-cluster-size"),
                      policy.number("initial-cluster-size"))
                  .filter(Objects::nonNull)
                  .findFirst()
                  .orElse(null));
    };
  }

  /** Two copies would lose their majority when either fails, so they become three. */
  private static Copies exactly(@Nullable Long asked) {
    long count = asked == null || asked < 1 || asked == 2 ? MIN_FOR_A_MAJORITY : asked;
    return new Copies((int) Math.min(count, Integer.MAX_VALUE), List.of());
  }
}
