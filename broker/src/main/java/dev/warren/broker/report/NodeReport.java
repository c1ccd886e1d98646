package dev.warren.broker.report;

import dev.warren.broker.node.Nodes;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.QueueReport;
import dev.warren.queues.report.Throughput;
import dev.warren.queues.report.VhostReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One node's answer to a {@link ReportRequest}. What was not asked for is empty.
 *
 * @param throughput of the virtual hosts asked about; for all, that includes deleted ones
 * @param history one for each moment asked about
 * @param shards those that answered for their queues
 * @param lacksQueues whether a shard that this node leads did not answer, or one that it has a copy
 *     of has no leader
 * @param lacksConnections whether a thread of some of its connections did not answer
 * @param partialMomentsMs the moments asked about at which it lacked queues, or did not run yet
 */
public record NodeReport(
    String node,
    @Nullable ProcessReport process,
    Throughput throughput,
    List<VhostReport> vhosts,
    List<QueueReport> queues,
    List<ExchangeReport> exchanges,
    List<ConnectionReport> connections,
    List<Nodes.Mirrors> mirrors,
    List<VhostReport> history,
    List<String> shards,
    boolean lacksQueues,
    boolean lacksConnections,
    List<Long> partialMomentsMs) {

  public QueueDepth depth() {
    return vhosts.stream().map(VhostReport::depth).reduce(QueueDepth.NONE, QueueDepth::plus);
  }
}
