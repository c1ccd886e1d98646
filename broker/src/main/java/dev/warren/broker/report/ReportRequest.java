package dev.warren.broker.report;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says what a node should include in its {@link NodeReport}.
 *
 * @param vhosts null for all
 * @param queueId zero for all. Otherwise only the connections that consume or own it are included
 * @param connection the name of one, or null for all
 * @param user whose connections to include, or null for all
 * @param timesMs the moments of the past for which to give the sum of those virtual hosts
 */
public record ReportRequest(
    Set<Part> parts,
    @Nullable Set<String> vhosts,
    long queueId,
    @Nullable String connection,
    @Nullable String user,
    List<Long> timesMs) {

  public enum Part {
    VITALS,
    VHOSTS,
    QUEUES,
    EXCHANGES,
    CONNECTIONS,
    MIRRORS
  }

  public static ReportRequest about(Part... parts) {
    return new ReportRequest(Set.of(parts), null, 0, null, null, List.of());
  }

  public ReportRequest in(@Nullable Set<String> these) {
    return new ReportRequest(parts, these, queueId, connection, user, timesMs);
  }

  public ReportRequest ofQueue(long id) {
    return new ReportRequest(parts, vhosts, id, connection, user, timesMs);
  }

  public ReportRequest ofConnection(String name) {
    return new ReportRequest(parts, vhosts, queueId, name, user, timesMs);
  }

  public ReportRequest ofUser(String name) {
    return new ReportRequest(parts, vhosts, queueId, connection, name, timesMs);
  }

  public ReportRequest at(List<Long> times) {
    return new ReportRequest(parts, vhosts, queueId, connection, user, times);
  }

  public boolean covers(String vhost) {
    return vhosts == null || vhosts.contains(vhost);
  }

  /** Whether the answer has figures of queues. */
  public boolean needsShards() {
    return asks(Part.QUEUES) || asks(Part.VHOSTS);
  }

  public boolean asks(Part part) {
    return parts.contains(part);
  }
}
