package dev.warren.cluster;

import dev.warren.cluster.net.Hello;
import dev.warren.cluster.net.Network;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * The outcome of looking up the hosts of a {@link Discovery}, and asking each address who is there.
 *
 * @param nodes by name, perhaps with this node among them
 * @param gaps what keeps the outcome from being complete, in words for the log
 */
record PeerSearch(Map<String, Found> nodes, List<String> gaps) {
  record Found(InetSocketAddress address, Hello hello) {}

  /** Waits for DNS and for the answers, so it is not for an event loop. */
  static PeerSearch run(Discovery discovery, Network network) {
    List<String> gaps = new ArrayList<>();
    Set<String> addresses = new TreeSet<>();
    for (String host : discovery.hosts()) {
      List<String> ofHost = addressesOf(host);
      addresses.addAll(ofHost);
      if (ofHost.isEmpty()) {
        gaps.add(host + " is not in DNS");
      }
    }
    discovery.optionalHosts().forEach(host -> addresses.addAll(addressesOf(host)));

    Map<InetSocketAddress, CompletableFuture<Optional<Hello>>> asked = new LinkedHashMap<>();
    for (String ip : addresses) {
      var address = InetSocketAddress.createUnresolved(ip, discovery.listener().getPort());
      asked.put(address, network.inquire(address));
    }
    Map<String, Found> nodes = new TreeMap<>();
    asked.forEach(
        (address, answer) -> {
          Hello hello = answer.join().orElse(null);
          if (hello == null) {
            gaps.add(address.getHostString() + " does not answer");
            return;
          }
          Found earlier = nodes.putIfAbsent(hello.member().name(), new Found(address, hello));
          if (earlier != null && !earlier.hello.member().id().equals(hello.member().id())) {
            gaps.add("two nodes are named " + hello.member().name());
          }
        });
    return new PeerSearch(nodes, gaps);
  }

  private static List<String> addressesOf(String host) {
    try {
      return Stream.of(InetAddress.getAllByName(host)).map(InetAddress::getHostAddress).toList();
    } catch (UnknownHostException e) {
      return List.of();
    }
  }
}
