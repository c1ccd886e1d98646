package dev.warren.federation.mesh;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.warren.queues.report.Throughput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one node knows of a mesh peer.
 *
 * @param link null unless that node has a connection with the peer
 * @param throughput events sent count as {@code DELIVER}, and those received as {@code PUBLISH}
 */
public record PeerReport(String vhost, String site, @Nullable Link link, Throughput throughput) {
  /**
   * A connection on which both sites have said what they want.
   *
   * @param dialled whether this site made it
   * @param sees the sites that the peer has a link with
   * @param subscriptions how many this site has at the peer
   * @param refused why some events that are wanted do not cross, in either direction
   * @param blockedReason why a direction is blocked, or null
   * @param parkedHere the peer's events that this site has parked
   * @param parkedThere this site's events that the peer has parked
   * @param contracts how the two sites' contracts differ
   */
  public record Link(
      String node,
      boolean dialled,
      long sinceMs,
      List<String> sees,
      int subscriptions,
      List<String> refused,
      @JsonProperty("obstacle") @Nullable String blockedReason,
      ParkedEvents parkedHere,
      ParkedEvents parkedThere,
      List<SiteContracts.Difference> contracts) {}

  public boolean isOf(String inVhost, String named) {
    return vhost.equals(inVhost) && site.equals(named);
  }

  /**
   * Merges two reports. The newer connection counts, since the older may be dead and not know it
   * yet.
   */
  public PeerReport plus(PeerReport other) {
    boolean newer = link == null || (other.link != null && other.link.sinceMs > link.sinceMs);
    return new PeerReport(
        vhost, site, newer ? other.link : link, throughput.plus(other.throughput));
  }
}
