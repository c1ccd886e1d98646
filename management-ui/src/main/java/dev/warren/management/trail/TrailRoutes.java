package dev.warren.management.trail;

import dev.warren.broker.Broker;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.broker.trail.SiteTrail;
import dev.warren.concurrent.Futures;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.federation.mesh.MeshPeers;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Shows what has become of each event of a key, here and at every site of the mesh. */
public final class TrailRoutes {
  private final Links links;
  private final Mesh mesh;
  private final SiteTrail here;
  private final PeerTrails peers;

  /** Starts to answer other nodes and mesh peers. */
  public TrailRoutes(Broker broker, Links links, Mesh mesh) {
    this.links = links;
    this.mesh = mesh;
    this.here = new SiteTrail(broker.topology(), broker.nodes());
    this.peers = new PeerTrails(mesh, here);
  }

  public void declare(Routes routes) {
    routes.get("/api/trail/:vhost", Rule.MANAGEMENT.inVhost()).async(this::show);
  }

  private CompletableFuture<Response> show(Request request) {
    String key = request.query("key");
    if (key == null) {
      throw HttpError.badRequest("name a key, as ?key=KEY");
    }
    VirtualHost vhost = request.vhost();
    TrailQuery query =
        new TrailQuery(
            vhost.name(),
            vhost.id(),
            key,
            request.number("until", Long.MAX_VALUE, 0, Long.MAX_VALUE),
            (int) request.number("limit", TrailQuery.MAX_LIMIT, 1, TrailQuery.MAX_LIMIT));
    String own = mesh.site().name();
    List<CompletableFuture<PeerTrails.Answer>> answers = new ArrayList<>();
    answers.add(
        here.find(query).thenApply(trail -> new PeerTrails.Answer(own, trail.toldBy(own), null)));
    otherSites(vhost).forEach(site -> answers.add(peers.ask(site, query)));
    Executor workers = request.runtime().workers();
    return Futures.all(answers)
        .thenComposeAsync(
            done -> {
              List<PeerTrails.Answer> all = answers.stream().map(CompletableFuture::join).toList();
              Trail whole =
                  Trail.join(
                      all.stream().flatMap(site -> Stream.ofNullable(site.trail())).toList(),
                      query.limit());
              return Undecided.retry(
                  workers,
                  () -> {
                    Trail shown = ReadableTrail.of(whole, request.caller(), vhost);
                    return CompletableFuture.completedFuture(
                        Response.json(TrailJson.write(key, shown, all)));
                  });
            },
            workers);
  }

  /** The peers, with those that this site dials in vain and those that only its peers reach. */
  private Set<String> otherSites(VirtualHost vhost) {
    Set<String> sites = new TreeSet<>(mesh.seenByPeers(vhost.name()));
    vhost.meshPeers().forEach(peer -> sites.add(peer.site()));
    links.ids().stream()
        .filter(id -> id.kind().equals(MeshPeers.KIND) && id.vhost().equals(vhost.name()))
        .forEach(id -> sites.add(id.name()));
    sites.remove(mesh.site().name());
    return sites;
  }
}
