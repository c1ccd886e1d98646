package dev.warren.federation.upstream;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.access.NamePattern;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.codec.FieldTable;
import dev.warren.federation.definition.Upstream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One virtual host's upstreams at one moment, and which of them a policy chooses. */
final class Upstreams {
  private static final Logger LOG = LoggerFactory.getLogger(Upstreams.class);

  /** An upstream, and the user whose rights its local URIs have. */
  record Authored(Upstream upstream, String author) {}

  private final Topology topology;
  private final String vhost;
  private final List<Parameter> defined;
  private final Map<FieldTable, List<Authored>> byPolicy = new HashMap<>();

  Upstreams(Topology topology, String vhost, List<Parameter> defined) {
    this.topology = topology;
    this.vhost = vhost;
    this.defined = defined;
  }

  List<Authored> chosenBy(FieldTable policy) {
    return byPolicy.computeIfAbsent(policy, definition -> choose(definition).toList());
  }

  private Stream<Authored> choose(FieldTable policy) {
    String one = policy.text("federation-upstream");
    String pattern = policy.text("federation-upstream-pattern");
    String set = policy.text("federation-upstream-set");
    if (one != null) {
      return named(one::equals, value -> value);
    } else if (pattern != null) {
      return named(new NamePattern(pattern)::matches, value -> value);
    } else if ("all".equals(set)) {
      return named(name -> true, value -> value);
    }
    Parameter members = set == null ? null : topology.parameter(vhost, Upstream.SET_COMPONENT, set);
    return members == null ? Stream.empty() : members.value().valueStream().flatMap(this::member);
  }

  private Stream<Authored> member(JsonNode member) {
    return named(Upstream.nameIn(member)::equals, value -> Upstream.overridden(value, member));
  }

  private Stream<Authored> named(Predicate<String> wanted, UnaryOperator<Fields> change) {
    return defined.stream()
        .filter(parameter -> wanted.test(parameter.name()))
        .flatMap(parameter -> read(parameter, change));
  }

  private Stream<Authored> read(Parameter parameter, UnaryOperator<Fields> change) {
    try {
      Fields value = change.apply(parameter.fields());
      return Stream.of(
          new Authored(Upstream.read(vhost, parameter.name(), value), parameter.author()));
    } catch (DefinitionException e) {
      LOG.error("{} cannot be used: {}", parameter, e.getMessage());
      return Stream.empty();
    }
  }
}
