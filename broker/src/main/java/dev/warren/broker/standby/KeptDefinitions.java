package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.definition.QueueDefinition;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The declarations that a former primary had, and its successor lacked or had otherwise. Each is
 * kept as a hidden parameter until the operator discards them.
 */
public final class KeptDefinitions {
  static final String COMPONENT = "standby-kept";

  private KeptDefinitions() {}

  public static List<Change> in(Topology topology) {
    return parameters(topology)
        .map(
            kept ->
                RecordCodec.fromBytes(
                    Base64.getDecoder().decode(kept.value().asText()), Change.class))
        .toList();
  }

  public static long countIn(Topology topology) {
    return parameters(topology).count();
  }

  private static Stream<Parameter> parameters(Topology topology) {
    return topology.parameters().stream()
        .filter(
            each -> each.vhost().equals(Parameter.GLOBAL) && each.component().equals(COMPONENT));
  }

  /** Returns the changes that keep what only this topology has. They are safe to repeat. */
  static List<Change> keep(Topology topology, Collection<Change> atPrimary) {
    Set<Change> theirs =
        atPrimary.stream().flatMap(KeptDefinitions::declaration).collect(Collectors.toSet());
    return TopologyCopy.shared(topology).stream()
        .filter(change -> !topology.isTransient(change))
        .flatMap(KeptDefinitions::declaration)
        .filter(change -> !theirs.contains(change))
        .map(KeptDefinitions::asParameter)
        .toList();
  }

  static List<Change> discard(Topology topology) {
    return parameters(topology)
        .<Change>map(
            kept -> new Change.RemoveParameter(kept.vhost(), kept.component(), kept.name()))
        .toList();
  }

  private static Change asParameter(Change change) {
    byte[] bytes = RecordCodec.toBytes(change);
    return new Change.PutParameter(
        new Parameter(
            Parameter.GLOBAL,
            COMPONENT,
            UUID.nameUUIDFromBytes(bytes).toString(),
            '"' + Base64.getEncoder().encodeToString(bytes) + '"'));
  }

  /** Returns what a user has declared in this change, without the ids and places of a site. */
  private static Stream<Change> declaration(Change change) {
    if (change instanceof Change.AddQueue add) {
      QueueDefinition queue = add.queue();
      return queue.role() != QueueDefinition.Role.ORDINARY || queue.name().startsWith("amq.")
          ? Stream.empty()
          : Stream.of(
              new Change.AddQueue(
                  new QueueDefinition(
                      0,
                      queue.vhost(),
                      queue.name(),
                      queue.role(),
                      queue.type(),
                      queue.durable(),
                      queue.autoDelete(),
                      null,
                      queue.arguments(),
                      "")));
    } else if (change instanceof Change.AddExchange add) {
      return VirtualHost.isBuiltIn(add.exchange().name())
          ? Stream.empty()
          : Stream.of(new Change.AddExchange(add.exchange(), null));
    } else if (change instanceof Change.PutVhost put) {
      return Stream.of(new Change.PutVhost(put.vhost(), List.of(), 0, false));
    }
    boolean isDeclared =
        change instanceof Change.PutUser
            || change instanceof Change.PutPermission
            || change instanceof Change.PutTopicPermission
            || change instanceof Change.PutPolicy
            || change instanceof Change.AddBinding
            || (change instanceof Change.PutParameter put
                && (put.parameter().isGlobal()
                    || !put.parameter().vhost().equals(Parameter.GLOBAL)));
    return isDeclared ? Stream.of(change) : Stream.empty();
  }
}
