package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** What a rolling upgrade runs: rabbitmq-upgrade, rabbitmq-queues and the feature flags. */
final class UpgradeVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("drain", UpgradeVerbs::drain),
          new Verb("revive", UpgradeVerbs::revive),
          new Verb("await_online_quorum_plus_one", UpgradeVerbs::awaitQuorum),
          new Verb("await_online_synchronized_mirror", UpgradeVerbs::awaitQuorum),
          new Verb("check_if_node_is_quorum_critical", UpgradeVerbs::checkQuorum),
          new Verb("check_if_node_is_mirror_sync_critical", UpgradeVerbs::checkQuorum),
          new Verb("post_upgrade", UpgradeVerbs::rebalance),
          new Verb("rebalance [type]", UpgradeVerbs::rebalance),
          new Verb("list_feature_flags [column...]", UpgradeVerbs::listFlags),
          new Verb("enable_feature_flag <name|all>", UpgradeVerbs::enableFlag));

  private static final Duration QUORUM_TIMEOUT = Duration.ofMinutes(2);
  private static final String QUORUM_CHECK = "node-is-quorum-critical";

  private UpgradeVerbs() {}

  /** As in RabbitMQ, this drains even the last node that serves clients. */
  private static void drain(Call call) {
    call.announceOnNode(
        "Will put node {node} into maintenance mode. The node will no longer serve any client traffic!");
    call.api().put(drainPath(call).with("force", true), Json.object());
  }

  private static void revive(Call call) {
    call.announceOnNode(
        "Will put node {node} back into regular operating mode. The node will again serve client traffic and host primary queue replicas.");
    call.api().delete(drainPath(call));
  }

  private static ApiPath drainPath(Call call) {
    return ApiPath.of("nodes", call.cluster().target(), "drain");
  }

  private static void awaitQuorum(Call call) {
    Duration timeout = call.timeout(QUORUM_TIMEOUT);
    call.output.inform(
        "Will wait for a quorum + 1 of nodes to be online for all quorum queues and streams for %s seconds..."
            .formatted(timeout.toSeconds()));
    // This asks once without waiting, so that a stop hook does not wait for a node that never
    // started.
    if (call.cluster().nodes().size() == 1) {
      call.output.inform(
          "Target node seems to be the only one in a single node cluster, the command does not apply");
      return;
    }
    NodeVerbs.await(
        timeout,
        "stopping this node would leave the cluster or a queue without a majority",
        () -> ClusterView.hasPassed(call.cluster().check(QUORUM_CHECK)));
  }

  private static void checkQuorum(Call call) {
    call.announceOnNode("Checking if node {node} is critical for quorum of any queues/streams ...");
    JsonNode check = call.cluster().check(QUORUM_CHECK);
    if (!ClusterView.hasPassed(check)) {
      String queues =
          check
              .path("queues")
              .valueStream()
              .map(queue -> queue.path("readable_name").asText())
              .collect(Collectors.joining(", "));
      throw CtlFailure.finding(
          (queues.isEmpty() ? "The cluster" : queues)
              + call.onNode(" will become unavailable if node {node} stops"));
    }
    call.output.passed(
        call.onNode(
            check.has("reason")
                ? "Node {node} seems to be the only one in a single node cluster, the check does not apply"
                : "Node {node} reported no queues/streams with minimum quorum"),
        Output.ok());
  }

  private static void rebalance(Call call) {
    call.cluster().targetNode();
    call.output.inform("Nothing to do: Warren moves leaders by itself when load is uneven");
  }

  private static void listFlags(Call call) {
    call.announce("Listing feature flags");
    call.output.rows(
        call.api().get(ApiPath.of("feature-flags")),
        Fields.plain("name state stability provided_by desc doc_url"),
        call.columns("name state"));
  }

  /** Every flag that Warren has is always enabled, so this only checks the name. */
  private static void enableFlag(Call call) {
    String name = call.argument(0);
    call.announce(
        name.equals("all")
            ? "Enabling all feature flags"
            : "Enabling feature flag " + Call.quoted(name));
    List<String> known = call.api().get(ApiPath.of("feature-flags")).findValuesAsText("name");
    if (!name.equals("all") && !known.contains(name)) {
      throw new CtlFailure(
          CtlFailure.USAGE, call.onNode("This feature flag is not supported by node {node}"));
    }
  }
}
