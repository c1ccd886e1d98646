package dev.warren.federation.mesh;

import dev.warren.broker.definitions.BrokerUri;
import dev.warren.broker.definitions.Fields;
import dev.warren.broker.definitions.ParameterJson;
import dev.warren.broker.topology.Topology;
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
  private volatile List<Link> fromSettings = List.of();

  public MeshPeers(Links links, Topology topology) {
    this.links = links;
    links.supply(new ParameterLinks(topology, ParameterJson.MESH_PEER, KIND, MeshPeers::read)::all);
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
                      new MeshLink(new LinkId(KIND, vhost, site.getKey()), uris, false)));
    }
    fromSettings = configured;
    return links.refresh();
  }

  private static Link read(LinkId id, Fields value, String author) {
    return new MeshLink(id, BrokerUri.readAll(value, "uri"), true);
  }
}
