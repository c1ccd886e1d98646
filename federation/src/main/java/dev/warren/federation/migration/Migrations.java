package dev.warren.federation.migration;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.definition.MigrationSpec;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.Links;
import dev.warren.federation.link.ParameterLinks;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the queues that are being carried over, and supplies their links. They are hidden
 * parameters, so that no export or list shows the other broker's password.
 */
public final class Migrations {
  private Migrations() {}

  public static ParameterLinks in(Topology topology) {
    return new ParameterLinks(
        topology,
        MigrationSpec.KIND,
        MigrationSpec.KIND,
        (id, value, author) -> new Migration(MigrationSpec.read(value)));
  }

  public static List<MigrationSpec> all(Topology topology) {
    return stored(topology).map(each -> MigrationSpec.read(each.fields())).toList();
  }

  static int count(Topology topology) {
    return (int) stored(topology).count();
  }

  private static Stream<Parameter> stored(Topology topology) {
    return topology.parameters().stream()
        .filter(each -> each.component().equals(MigrationSpec.KIND));
  }

  /** Returns the changes that make these the only queues that are carried in the chosen vhosts. */
  public static List<Change> replace(
      Topology topology, Predicate<String> vhosts, List<MigrationSpec> wanted) {
    Set<LinkId> kept = wanted.stream().map(Migrations::idOf).collect(Collectors.toSet());
    List<Change> changes = new ArrayList<>();
    for (MigrationSpec former : all(topology)) {
      if (vhosts.test(former.uri().vhost()) && !kept.contains(idOf(former))) {
        changes.add(
            new Change.RemoveParameter(Parameter.GLOBAL, MigrationSpec.KIND, nameOf(former)));
      }
    }
    for (MigrationSpec spec : wanted) {
      if (!spec.equals(current(topology, spec))) {
        changes.add(
            new Change.PutParameter(
                new Parameter(
                    Parameter.GLOBAL, MigrationSpec.KIND, nameOf(spec), spec.toJson().toString())));
      }
    }
    return changes;
  }

  public static LinkId idOf(MigrationSpec spec) {
    return new LinkId(MigrationSpec.KIND, spec.uri().vhost(), spec.queue());
  }

  /** What a link last said of itself: its counts, and as {@code waiting} why it moves nothing. */
  public static JsonNode saved(Links links, MigrationSpec spec) {
    return links.savedState(idOf(spec), QueueMover.STATE);
  }

  /** Returns what is stored now for the same queue. */
  static @Nullable MigrationSpec current(Topology topology, MigrationSpec spec) {
    Parameter stored = topology.parameter(Parameter.GLOBAL, MigrationSpec.KIND, nameOf(spec));
    return stored == null ? null : MigrationSpec.read(stored.fields());
  }

  private static String nameOf(MigrationSpec spec) {
    return spec.uri().vhost() + "\0" + spec.queue();
  }
}
