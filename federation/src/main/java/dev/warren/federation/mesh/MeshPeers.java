package dev.warren.federation.mesh;

import dev.warren.broker.definitions.BrokerUri;
import dev.warren.broker.definitions.Fields;
import dev.warren.broker.definitions.ParameterJson;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Supplies a link for each site that this one dials: from parameters, and then from settings. */
public final class MeshPeers implements Supplier<List<Link>> {
  public static final String KIND = "mesh";

  private final Topology topology;
  private final List<Link> fromSettings = new ArrayList<>();

  /**
   * Each virtual host that a site's URIs name is linked with the local one of the same name.
   *
   * @param configured URIs by site
   */
  public MeshPeers(Topology topology, Map<String, List<BrokerUri>> configured) {
    this.topology = topology;
    configured.forEach(
        (site, all) ->
            all.stream()
                .collect(Collectors.groupingBy(BrokerUri::vhost))
                .forEach(
                    (vhost, uris) ->
                        fromSettings.add(
                            new MeshLink(new LinkId(KIND, vhost, site), uris, false))));
  }

  @Override
  public List<Link> get() {
    List<Link> links = new ArrayList<>();
    for (Parameter parameter : topology.parameters()) {
      if (parameter.component().equals(ParameterJson.MESH_PEER)) {
        Fields value = Fields.of(ParameterJson.write(parameter)).object("value");
        LinkId id = new LinkId(KIND, parameter.vhost(), parameter.name());
        links.add(new MeshLink(id, BrokerUri.readAll(value, "uri"), true));
      }
    }
    links.addAll(fromSettings);
    return links;
  }
}
