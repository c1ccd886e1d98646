package dev.warren.federation.shovel;

import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.Links;
import dev.warren.federation.link.ParameterLinks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Supplies the shovels: static ones from this node's files, and dynamic ones from parameters. */
public final class Shovels {
  public static final String KIND = "shovel";

  private final Links links;
  private volatile List<Shovel> fromFiles = List.of();

  /** With {@code predeclared}, no dynamic shovel declares its queues. */
  public Shovels(Links links, Topology topology, boolean predeclared) {
    this.links = links;
    links.supply(() -> fromFiles);
    ParameterLinks dynamic =
        predeclared
            ? new ParameterLinks(topology, ShovelJson.COMPONENT, KIND, Shovels::readPredeclared)
            : inParameters(topology);
    links.supply(dynamic::all);
  }

  static ParameterLinks inParameters(Topology topology) {
    return new ParameterLinks(topology, ShovelJson.COMPONENT, KIND, Shovels::read);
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

  private static Shovel read(LinkId id, Fields value, String author) {
    return new Shovel(id, ShovelJson.read(value), author, false);
  }

  private static Shovel readPredeclared(LinkId id, Fields value, String author) {
    return read(
        id,
        Fields.of(value.toJson().put("src-predeclared", true).put("dest-predeclared", true)),
        author);
  }
}
