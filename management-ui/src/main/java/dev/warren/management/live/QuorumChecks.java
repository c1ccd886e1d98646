package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.broker.access.NamePattern;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.queues.definition.QueueDefinition;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Serves the health checks that ask the leaders of replicated queues about their copies. */
final class QuorumChecks {
  private static final String LEADERLESS = "quorum-queues-without-elected-leaders/";

  private QuorumChecks() {}

  static void declare(Routes routes) {
    NodeChecks.check(routes, "node-is-quorum-critical", QuorumChecks::critical);
    NodeChecks.check(routes, "node-is-mirror-sync-critical", QuorumChecks::critical);
    NodeChecks.check(routes, "virtual-hosts", QuorumChecks::vhosts);
    for (String scope : List.of("all-vhosts", "vhost/:vhost")) {
      NodeChecks.check(routes, LEADERLESS + scope, QuorumChecks::leaderless);
      NodeChecks.check(routes, LEADERLESS + scope + "/pattern/:pattern", QuorumChecks::leaderless);
    }
  }

  static Replicas replicas(Request request) {
    return new Replicas(
        request.broker().nodes(), Reports.ask(request, ReportRequest.about(Part.MIRRORS)));
  }

  /** The verdict covers every queue, but only those that the caller may see are named. */
  private static Response critical(Request request) {
    Nodes nodes = request.broker().nodes();
    int members = nodes.all().size();
    if (members == 1) {
      return HealthAnswer.ok(Json.object().put("reason", "single node cluster"));
    }
    List<NodeReport> answers = Reports.ask(request, ReportRequest.about(Part.MIRRORS));
    Replicas replicas = new Replicas(nodes, answers);
    List<QueueDefinition> endangered =
        queues(request).filter(queue -> replicas.needs(nodes.self(), queue)).toList();
    boolean keepsMajority = (answers.size() - 1) * 2 > members;
    if (keepsMajority && endangered.isEmpty()) {
      return HealthAnswer.ok();
    }
    return HealthAnswer.failed(
        endangered.isEmpty()
            ? "The cluster would lose its majority if the target node is shut down"
            : "There are quorum queues that would lose their quorum if the target node is shut down",
        Json.object().set("queues", Json.array(describe(request, endangered.stream()))));
  }

  private static Response leaderless(Request request) {
    NamePattern names =
        Listing.pattern("pattern", request.hasPath("pattern") ? request.path("pattern") : "");
    Replicas replicas = replicas(request);
    return HealthAnswer.of(
        "Detected quorum queues without an elected leader",
        "queues",
        describe(
            request,
            queues(request)
                .filter(replicas::isLeaderless)
                .filter(queue -> names.matches(queue.name()))));
  }

  /** A virtual host has no process that could stop. It is down where its queues here are. */
  private static Response vhosts(Request request) {
    Replicas replicas = replicas(request);
    String self = request.broker().nodes().self();
    Set<String> down =
        queues(request)
            .filter(
                queue ->
                    replicas.holders(queue.shard()).contains(self) && replicas.isLeaderless(queue))
            .map(QueueDefinition::vhost)
            .collect(Collectors.toSet());
    return HealthAnswer.of(
        "Some virtual hosts are down",
        "virtual-hosts",
        request.vhosts().stream()
            .map(VirtualHost::name)
            .filter(down::contains)
            .map(TextNode::valueOf)
            .toList());
  }

  private static Stream<QueueDefinition> queues(Request request) {
    return request.topology().queues().stream().map(Queue::definition);
  }

  private static List<ObjectNode> describe(Request request, Stream<QueueDefinition> queues) {
    ReportRequest visible = Reports.visible(request);
    return queues
        .filter(queue -> visible.covers(queue.vhost()))
        .map(
            queue ->
                Json.object()
                    .put("name", queue.name())
                    .put("virtual_host", queue.vhost())
                    .put("readable_name", queue.describe())
                    .put("type", queue.type().wireName()))
        .toList();
  }
}
