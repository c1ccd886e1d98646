package dev.warren.management.mesh;

import dev.warren.broker.Broker;
import dev.warren.broker.topology.MeshPeer;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.mesh.Mesh;
import dev.warren.federation.mesh.MeshPeers;
import dev.warren.federation.mesh.PeerReport;
import dev.warren.queues.report.Throughput;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The event mesh as this site sees it, gathered from all of its nodes. */
record MeshOverview(String site, List<Peer> peers) {
  /** It waits, so it is for blocking handlers. */
  static MeshOverview of(
      Broker broker, Mesh mesh, List<LinkStatus> links, Predicate<String> showsVhost) {
    var reporting = mesh.report();
    List<LinkStatus> dialled =
        links.stream().filter(status -> status.id().kind().equals(MeshPeers.KIND)).toList();
    List<PeerReport> reports = reporting.join();
    Stream<Name> remembered =
        broker.topology().vhosts().stream()
            .flatMap(in -> in.meshPeers().stream().map(peer -> new Name(in.name(), peer.site())));
    return new MeshOverview(
        mesh.site().name(),
        Stream.concat(remembered, dialled.stream().map(Name::of))
            .distinct()
            .filter(name -> showsVhost.test(name.vhost))
            .sorted(Comparator.comparing(Name::vhost).thenComparing(Name::site))
            .map(name -> peer(broker, name, dialled, reports))
            .toList());
  }

  private record Name(String vhost, String site) {
    static Name of(LinkStatus status) {
      return new Name(status.id().vhost(), status.id().name());
    }
  }

  private static Peer peer(
      Broker broker, Name name, List<LinkStatus> dialled, List<PeerReport> reports) {
    VirtualHost vhost = broker.topology().vhost(name.vhost);
    MeshPeer stored = vhost == null ? null : vhost.meshPeer(name.site);
    PeerReport report =
        reports.stream()
            .filter(each -> each.isOf(name.vhost, name.site))
            .reduce(new PeerReport(name.vhost, name.site, null, Throughput.NONE), PeerReport::plus);
    return new Peer(
        name.vhost,
        name.site,
        dialled.stream().filter(status -> Name.of(status).equals(name)).findAny().orElse(null),
        report.link(),
        report.throughput(),
        stored == null
            ? null
            : broker.monitoring().queue(name.vhost, stored.queue().id()).join().orElse(null),
        stored == null ? 0 : stored.subscriptions().size());
  }

  /** The pairs of sites that have no working link, as far as this site can tell. */
  List<List<String>> missing() {
    List<List<String>> pairs = new ArrayList<>();
    for (String vhost : peers.stream().map(Peer::vhost).distinct().toList()) {
      List<Peer> known = peers.stream().filter(peer -> peer.vhost().equals(vhost)).toList();
      List<Peer> linked = known.stream().filter(peer -> peer.link() != null).toList();
      Set<String> others = new TreeSet<>();
      known.forEach(peer -> others.add(peer.name()));
      linked.forEach(peer -> others.addAll(peer.sees()));
      others.remove(site);
      addMissing(pairs, site, linked.stream().map(Peer::name).toList(), others);
      linked.forEach(peer -> addMissing(pairs, peer.name(), peer.sees(), others));
    }
    return pairs.stream().distinct().toList();
  }

  private static void addMissing(
      List<List<String>> pairs, String from, List<String> sees, Set<String> sites) {
    sites.stream()
        .filter(to -> !to.equals(from) && !sees.contains(to))
        .forEach(to -> pairs.add(Stream.of(from, to).sorted().toList()));
  }
}
