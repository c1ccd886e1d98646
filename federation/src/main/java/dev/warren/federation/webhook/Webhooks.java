package dev.warren.federation.webhook;

import dev.warren.broker.definitions.DefinitionException;
import dev.warren.broker.definitions.Fields;
import dev.warren.broker.definitions.ParameterJson;
import dev.warren.broker.definitions.WebhookSpec;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Supplies the webhooks, from their parameters. */
public final class Webhooks {
  private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);

  private final Topology topology;
  private Map<Parameter, Optional<Webhook>> known = Map.of();

  public Webhooks(Topology topology) {
    this.topology = topology;
  }

  /** For {@link dev.warren.federation.link.Links#supply}, which asks on one thread. */
  public List<? extends Link> all() {
    Map<Parameter, Optional<Webhook>> read = new HashMap<>();
    for (Parameter parameter : topology.parameters()) {
      if (parameter.component().equals(WebhookSpec.COMPONENT)) {
        Optional<Webhook> before = known.get(parameter);
        read.put(parameter, before == null ? read(parameter) : before);
      }
    }
    known = read;
    return read.values().stream().flatMap(Optional::stream).toList();
  }

  private static Optional<Webhook> read(Parameter parameter) {
    LinkId id = new LinkId(WebhookSpec.COMPONENT, parameter.vhost(), parameter.name());
    try {
      Fields value = Fields.of(ParameterJson.write(parameter)).object("value");
      return Optional.of(new Webhook(id, WebhookSpec.read(value), parameter.author()));
    } catch (DefinitionException e) {
      LOG.error("The {} cannot run: {}", id, e.getMessage());
      return Optional.empty();
    }
  }
}
