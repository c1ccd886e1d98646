package dev.warren.federation.shovel;

import dev.warren.broker.definitions.BrokerUri;
import dev.warren.broker.definitions.DefinitionException;
import dev.warren.broker.definitions.Fields;
import dev.warren.broker.definitions.ParameterJson;
import dev.warren.broker.definitions.ShovelJson;
import dev.warren.broker.definitions.ShovelSpec;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.Links;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Supplies the shovels: static ones from this node's files, and dynamic ones from parameters. */
public final class Shovels {
  public static final String KIND = "shovel";

  private static final Logger LOG = LoggerFactory.getLogger(Shovels.class);

  private final Links links;
  private final Topology topology;
  private volatile List<Shovel> fromFiles = List.of();
  private Map<Parameter, Optional<Shovel>> fromParameters = Map.of();

  public Shovels(Links links, Topology topology) {
    this.links = links;
    this.topology = topology;
    links.supply(this::all);
  }

  /**
   * Replaces the static shovels, and leaves those running that have not changed. Each is listed in
   * the virtual host of its local end, or else in {@code /}.
   */
  public CompletableFuture<Void> replaceStatic(Map<String, ShovelSpec> byName) {
    List<Shovel> shovels = new ArrayList<>();
    byName.forEach(
        (name, spec) ->
            shovels.add(
                new Shovel(new LinkId(KIND, homeOf(spec), name), spec, Parameter.OPERATOR, true)));
    fromFiles = shovels;
    return links.refresh();
  }

  private static String homeOf(ShovelSpec spec) {
    return Stream.concat(spec.source().uris().stream(), spec.destination().uris().stream())
        .filter(BrokerUri::isLocal)
        .map(BrokerUri::vhost)
        .findFirst()
        .orElse("/");
  }

  private List<Shovel> all() {
    Map<Parameter, Optional<Shovel>> read = new HashMap<>();
    for (Parameter parameter : topology.parameters()) {
      if (parameter.component().equals(ShovelJson.COMPONENT)) {
        Optional<Shovel> known = fromParameters.get(parameter);
        read.put(parameter, known == null ? read(parameter) : known);
      }
    }
    fromParameters = read;
    return Stream.concat(fromFiles.stream(), read.values().stream().flatMap(Optional::stream))
        .toList();
  }

  private static Optional<Shovel> read(Parameter parameter) {
    LinkId id = new LinkId(KIND, parameter.vhost(), parameter.name());
    try {
      ShovelSpec spec = ShovelJson.read(Fields.of(ParameterJson.write(parameter)).object("value"));
      return Optional.of(new Shovel(id, spec, parameter.author(), false));
    } catch (DefinitionException e) {
      LOG.error("The {} cannot run: {}", id, e.getMessage());
      return Optional.empty();
    }
  }
}
