package dev.warren.management.trail;

import dev.warren.broker.login.Undecided;
import dev.warren.broker.trail.SiteTrail;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import dev.warren.federation.mesh.Mesh;
import dev.warren.federation.mesh.MeshCaller;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailDelivery;
import dev.warren.queues.trail.TrailEvent;
import dev.warren.queues.trail.TrailQuery;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks mesh peers for their part of a trail, and answers them with what their link may read. */
final class PeerTrails {
  private static final String SERVICE = "trail";

  /** What a site has answered, or why it has not. */
  record Answer(String site, @Nullable Trail trail, @Nullable String error) {}

  private final Mesh mesh;
  private final SiteTrail here;

  PeerTrails(Mesh mesh, SiteTrail here) {
    this.mesh = mesh;
    this.here = here;
    mesh.serve(SERVICE, this::answer);
  }

  CompletableFuture<Answer> ask(String site, TrailQuery query) {
    return mesh.ask(query.vhost(), site, SERVICE, RecordCodec.toBytes(query))
        .thenApplyAsync(
            bytes -> new Answer(site, RecordCodec.fromBytes(bytes, Trail.class).toldBy(site), null))
        .exceptionally(
            failure ->
                new Answer(
                    site,
                    null,
                    Futures.cause(failure) instanceof IOException known
                        ? known.getMessage()
                        : "its answer is malformed"));
  }

  private CompletableFuture<byte[]> answer(MeshCaller peer, byte[] question) {
    TrailQuery asked = RecordCodec.fromBytes(question, TrailQuery.class);
    // The link decides the virtual host, whatever the question says.
    return here.find(
            new TrailQuery(
                peer.vhost(), peer.vhostId(), asked.key(), asked.untilMs(), asked.limit()))
        .thenComposeAsync(
            trail ->
                Undecided.retry(
                    peer.executor(), () -> CompletableFuture.completedFuture(cover(trail, peer))),
            peer.executor())
        .thenApplyAsync(RecordCodec::toBytes);
  }

  private static Trail cover(Trail trail, MeshCaller peer) {
    Map<String, Boolean> readable = new HashMap<>();
    List<TrailEvent> covered = new ArrayList<>();
    for (TrailEvent event : trail.events()) {
      if (peer.mayRead(event.exchange(), event.routingKey())) {
        List<TrailDelivery> shown =
            event.deliveries().stream()
                .filter(
                    each ->
                        each.delayed()
                            ? peer.mayRead(each.queue(), event.routingKey())
                            : readable.computeIfAbsent(each.queue(), peer::mayReadQueue))
                .toList();
        boolean withholds = shown.size() < event.deliveries().size();
        covered.add(event.with(shown, withholds ? List.of("") : List.of()));
      }
    }
    return trail.with(covered);
  }
}
