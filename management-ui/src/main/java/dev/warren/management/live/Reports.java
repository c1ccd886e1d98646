package dev.warren.management.live;

import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.management.http.Request;
import dev.warren.management.http.UserTag;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks the nodes for statistics on an HTTP caller's behalf. It waits, so it is for blocking
 * handlers.
 */
final class Reports {
  private Reports() {}

  /** The reports that came, and what they leave out. */
  record Gathered(List<NodeReport> reports, MissingParts missingParts) {}

  static List<NodeReport> ask(Request request, ReportRequest question) {
    return gather(request, question).reports();
  }

  /** Marks the request's answer as partial, if it will be. */
  static Gathered gather(Request request, ReportRequest question) {
    // Listed first, since a queue that is declared after the nodes report would seem to be missing.
    List<Queue> expected = queuesOf(request.topology(), question);
    List<NodeReport> reports = request.broker().monitoring().ask(question).join();
    Set<String> reportedShards =
        reports.stream().flatMap(node -> node.shards().stream()).collect(Collectors.toSet());
    long missing =
        expected.stream()
            .filter(queue -> !reportedShards.containsAll(queue.definition().shards()))
            .filter(queue -> request.topology().queue(queue.id()) != null)
            .count();
    List<String> answered =
        reports.stream().filter(node -> !node.lacksConnections()).map(NodeReport::node).toList();
    MissingParts missingParts = MissingParts.of(request.broker().nodes(), answered, missing);
    missingParts.mark(request);
    return new Gathered(reports, missingParts);
  }

  private static List<Queue> queuesOf(Topology topology, ReportRequest question) {
    if (!question.needsShards()) {
      return List.of();
    }
    return (question.queueId() == 0
            ? topology.queues().stream()
            : Stream.ofNullable(topology.queue(question.queueId())))
        .filter(queue -> QueueRoutes.isShown(queue) && question.covers(queue.definition().vhost()))
        .toList();
  }

  /** A question about the path's virtual host, or else about all that the caller may see. */
  static ReportRequest visible(Request request, Part... parts) {
    ReportRequest question = ReportRequest.about(parts);
    return !request.hasPath("vhost") && request.caller().is(UserTag.MONITORING)
        ? question
        : question.in(request.vhostNames());
  }
}
