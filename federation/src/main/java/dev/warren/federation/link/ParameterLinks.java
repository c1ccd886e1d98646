package dev.warren.federation.link;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the runtime parameters of one component, such as {@code shovel}, into links. Each link is
 * cached until its parameter changes.
 */
public final class ParameterLinks {
  private static final Logger LOG = LoggerFactory.getLogger(ParameterLinks.class);

  /** Makes a link of a parameter's value, or throws a {@link DefinitionException}. */
  public interface Reader {
    Link read(LinkId id, Fields value, String author);
  }

  private final Topology topology;
  private final String component;
  private final String kind;
  private final Reader reader;
  private Map<Parameter, Optional<Link>> known = Map.of();

  public ParameterLinks(Topology topology, String component, String kind, Reader reader) {
    this.topology = topology;
    this.component = component;
    this.kind = kind;
    this.reader = reader;
  }

  /** Pass this to {@link Links#supply}, which calls it on one thread. */
  public List<Link> all() {
    Map<Parameter, Optional<Link>> current = new HashMap<>();
    for (Parameter parameter : topology.parameters()) {
      if (parameter.component().equals(component)) {
        Optional<Link> before = known.get(parameter);
        current.put(parameter, before == null ? read(parameter) : before);
      }
    }
    known = current;
    return current.values().stream().flatMap(Optional::stream).toList();
  }

  private Optional<Link> read(Parameter parameter) {
    LinkId id = new LinkId(kind, parameter.vhost(), parameter.name());
    try {
      Fields value = parameter.fields();
      return Optional.of(reader.read(id, value, parameter.author()));
    } catch (DefinitionException e) {
      LOG.error("The {} cannot run: {}", id, e.getMessage());
      return Optional.empty();
    }
  }
}
