package dev.warren.cluster;

import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.topology.Roster;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Knows where each member is dialled: where discovery last found it, or else where the settings or
 * the roster say. It searches only while a member is out of reach. One loop uses it.
 */
final class MemberAddresses {
  private static final long SEARCH_INTERVAL_MS = 1_000;

  private final ClusterOptions options;
  private final Network network;
  private final Supplier<Roster> roster;
  private final Map<String, InetSocketAddress> discovered = new HashMap<>();
  private boolean searching;

  MemberAddresses(ClusterOptions options, Network network, Supplier<Roster> roster) {
    this.options = options;
    this.network = network;
    this.roster = roster;
  }

  InetSocketAddress of(Member member) {
    InetSocketAddress admitted = InetSocketAddress.createUnresolved(member.host(), member.port());
    return discovered.getOrDefault(
        member.name(), options.nodes().getOrDefault(member.name(), admitted));
  }

  /**
   * Starts to search, if the settings ask for discovery.
   *
   * @param onDialled hears of each node of this cluster that is found. A new member's roster has
   *     only the founders, who may all be gone.
   */
  void watch(ClusterOrigin origin, Platform platform, Loop loop, Consumer<String> onDialled) {
    Discovery discovery = options.discovery();
    if (discovery == null) {
      return;
    }
    Executor worker = platform.newWorker("discovery");
    loop.repeat(
        SEARCH_INTERVAL_MS,
        () -> {
          if (!searching && missesAMember()) {
            searching = true;
            worker.execute(
                () -> {
                  PeerSearch search = PeerSearch.run(discovery, network);
                  loop.execute(() -> follow(search, origin, onDialled));
                });
          }
        });
  }

  private boolean missesAMember() {
    return roster.get().members().stream()
        .map(Member::name)
        .anyMatch(node -> !node.equals(options.name()) && !network.reachesDirectly(node));
  }

  private void follow(PeerSearch search, ClusterOrigin origin, Consumer<String> onDialled) {
    searching = false;
    discovered.keySet().removeIf(node -> !network.reachesDirectly(node));
    search
        .nodes()
        .forEach(
            (node, found) -> {
              ClusterOrigin theirs = found.hello().origin();
              if (theirs != null
                  && theirs.id().equals(origin.id())
                  && !node.equals(options.name())
                  && !roster.get().dismissed().contains(found.hello().member().peerId())) {
                discovered.put(node, found.address());
                network.dial(node, found.address());
                onDialled.accept(node);
              }
            });
  }
}
