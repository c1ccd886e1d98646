package dev.warren.management.http;

import dev.warren.broker.topology.ClusterName;
import dev.warren.broker.topology.Topology;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * The settings of the HTTP server.
 *
 * @param clusterName from the settings; the global parameter of that name comes first
 * @param loopbackUsers who may log in from this machine only
 * @param loginTimeout how long a login to the console lasts
 * @param pathPrefix what every path begins with, such as {@code /broker}; it may be empty
 * @param maxConnections the lowest limit among the ports
 * @param keysInForce the settings that took effect at the start, without secrets
 */
public record ManagementOptions(
    String version,
    String clusterName,
    Map<String, String> nodeTags,
    Path dataDirectory,
    Set<String> loopbackUsers,
    int maxBodyBytes,
    Duration loginTimeout,
    String pathPrefix,
    int maxConnections,
    HeaderOptions headers,
    Set<Restriction> restrictions,
    StatsOptions stats,
    SignInOptions signIn,
    Map<String, String> keysInForce) {

  public boolean restricts(Restriction restriction) {
    return restrictions.contains(restriction);
  }

  /** The name that the cluster goes by now. */
  public String clusterName(Topology topology) {
    return ClusterName.of(topology, clusterName);
  }
}
