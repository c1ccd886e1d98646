package dev.warren.federation.mesh;

import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.Links;
import dev.warren.federation.link.ParameterLinks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Supplies a link for each site that this one dials: from parameters, and then from settings. */
public final class MeshPeers {
  public static final String KIND = "mesh";

  private final Links links;
  private final Mesh mesh;
  private volatile List<Link> fromSettings = List.of();

  public MeshPeers(Links links, Topology topology, Mesh mesh) {
    this.links = links;
    this.mesh = mesh;
    links.supply(new ParameterLinks(topology, MeshParameters.MESH_PEER, KIND, this::read)::all);
    links.supply(() -> fromSettings);
  }

  /** Each virtual host that a site's URIs name is linked with the local one of the same name. */
  public CompletableFuture<Void> replaceStatic(Map<String, List<BrokerUri>> bySite) {
    List<Link> configured = new ArrayList<>();
    for (var site : bySite.entrySet()) {
      site.getValue().stream()
          .collect(Collectors.groupingBy(BrokerUri::vhost))
          .forEach(
              (vhost, uris) ->
                  configured.add(
                      new MeshLink(new LinkId(KIND, vhost, site.getKey()), uris, false, mesh)));
    }
    fromSettings = configured;
    return links.refresh();
  }

  private Link read(LinkId id, Fields value, String author) {
    return new MeshLink(id, BrokerUri.readAll(value, "uri"), true, mesh);
  }
}
