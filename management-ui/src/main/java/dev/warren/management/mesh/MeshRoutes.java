package dev.warren.management.mesh;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.MeshPeer;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.federation.mesh.MeshPeers;
import dev.warren.federation.mesh.ProbeResult;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import dev.warren.management.links.LinkRoutes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shows the event mesh, probes it, and removes peers. */
public final class MeshRoutes {
  private final Links links;
  private final Mesh mesh;

  public MeshRoutes(Links links, Mesh mesh) {
    this.links = links;
    this.mesh = mesh;
  }

  public void declare(Routes routes) {
    routes.get("/api/mesh", Rule.MANAGEMENT.seeingVhost()).blocking(this::show);
    routes.get("/api/health/checks/mesh", Rule.MANAGEMENT.seeingVhost()).blocking(this::check);
    routes
        .delete("/api/mesh/:vhost/:name", Rule.ADMINISTRATOR, "mesh_peer.delete")
        .blocking(this::remove);
  }

  /**
   * Gathers the peers that the caller may see. A monitor also sees one whose virtual host is
   * missing.
   */
  private MeshOverview overview(Request request) {
    Set<String> seen = request.vhostNames();
    boolean seesAll = request.caller().is(UserTag.MONITORING);
    return MeshOverview.of(
        request.broker(),
        mesh,
        LinkRoutes.statuses(links, request),
        vhost -> seesAll || seen.contains(vhost));
  }

  private Response show(Request request) {
    MeshOverview overview = overview(request);
    long nowMs = System.currentTimeMillis();
    ObjectNode json =
        Json.object().put("site", overview.site()).put("exchanges", mesh.site().exchanges());
    json.set("peers", Json.array(overview.peers().stream().map(peer -> peer.json(nowMs)).toList()));
    json.set("missing", Json.array(overview.missing().stream().map(Json::texts).toList()));
    return Response.json(json);
  }

  private Response check(Request request) {
    List<ProbeResult> probes = mesh.probe().join();
    MeshOverview overview = overview(request);
    List<ObjectNode> results = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    for (Peer peer : overview.peers()) {
      ProbeResult probe = best(probes, peer);
      ObjectNode result = Json.object().put("vhost", peer.vhost()).put("site", peer.name());
      List<String> errors = new ArrayList<>();
      if (probe != null && probe.error() == null) {
        result.put("round_trip_ms", probe.roundTripMs());
      } else {
        errors.add(cause(peer, probe));
      }
      errors.addAll(peer.parkedErrors());
      if (peer.link() != null) {
        result
            .put("parked_here", peer.parkedHere().count())
            .put("parked_there", peer.parkedThere().count());
      }
      if (!errors.isEmpty()) {
        String error = String.join(", and ", errors);
        result.put("error", error);
        failures.add("site '%s' in vhost '%s': %s".formatted(peer.name(), peer.vhost(), error));
      }
      results.add(result);
    }
    if (failures.isEmpty()) {
      overview
          .missing()
          .forEach(pair -> failures.add("no link between " + String.join(" and ", pair)));
    }
    ObjectNode json = Json.object().set("links", Json.array(results));
    return failures.isEmpty()
        ? Response.json(json.put("status", "ok"))
        : Response.json(
            503, json.put("status", "failed").put("reason", String.join("; ", failures)));
  }

  /** Prefers a probe that came back, since another node may still hold a dead connection. */
  private static @Nullable ProbeResult best(List<ProbeResult> probes, Peer peer) {
    return probes.stream()
        .filter(probe -> probe.vhost().equals(peer.vhost()) && probe.site().equals(peer.name()))
        .reduce((a, b) -> a.error() == null ? a : b)
        .orElse(null);
  }

  private static String cause(Peer peer, @Nullable ProbeResult probe) {
    String unexplained =
        probe != null
            ? probe.error()
            : "the link is " + (peer.link() == null ? peer.state() : "starting");
    String cause = Objects.requireNonNull(peer.error() != null ? peer.error() : unexplained);
    return peer.backlog() == 0 ? cause : cause + " (backlog: " + peer.backlog() + ")";
  }

  private Response remove(Request request) {
    String vhost = request.vhost().name();
    String site = request.path("name");
    List<Change> changes = new ArrayList<>();
    links.refresh().join();
    if (request.topology().parameter(vhost, MeshParameters.MESH_PEER, site) != null) {
      changes.add(new Change.RemoveParameter(vhost, MeshParameters.MESH_PEER, site));
    } else if (links.find(new LinkId(MeshPeers.KIND, vhost, site)) != null) {
      throw HttpError.badRequest("the settings file names this peer; take it out there first");
    }
    MeshPeer peer = request.vhost().meshPeer(site);
    if (peer != null) {
      changes.add(new Change.RemoveQueue(peer.queue().id()));
    } else if (changes.isEmpty()) {
      throw HttpError.notFound();
    }
    request.commit(changes.toArray(Change[]::new));
    links.refresh().join();
    return Response.NO_CONTENT;
  }
}
