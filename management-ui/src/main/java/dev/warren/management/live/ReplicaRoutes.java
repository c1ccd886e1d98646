package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.node.Nodes;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Restriction;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.ArrayList;
import java.util.List;

/**
 * Serves RabbitMQ's routes for the replicas of queues, which the cluster places and repairs itself.
 */
final class ReplicaRoutes {
  private static final String QUEUE = "/api/queues/quorum/:vhost/:name";
  private static final String NODE = "/api/queues/quorum/replicas/on/:node";

  private ReplicaRoutes() {}

  static void declare(Routes routes) {
    Rule admin = Rule.ADMINISTRATOR;
    routes.get(QUEUE + "/status", Rule.MANAGEMENT.seeingVhost()).blocking(ReplicaRoutes::status);
    routes.post(QUEUE + "/replicas/add", admin, "replica.add").blocking(ReplicaRoutes::refuse);
    routes
        .delete(QUEUE + "/replicas/delete", admin, "replica.delete")
        .blocking(ReplicaRoutes::refuse);
    routes.post(NODE + "/grow", admin, "replica.add").blocking(ReplicaRoutes::refuse);
    routes.delete(NODE + "/shrink", admin, "replica.delete").blocking(ReplicaRoutes::refuse);
    // Scripts call these after a restart, to ask for what happens here unasked.
    routes.postUnaudited("/api/rebalance/queues", admin).blocking(request -> Response.NO_CONTENT);
    routes.postUnaudited("/api/vhosts/:vhost/start/:node", admin).blocking(ReplicaRoutes::start);
    routes
        .postUnaudited("/api/queues/:vhost/:name/actions", admin.needs(Action.CONFIGURE, "name"))
        .blocking(ReplicaRoutes::act);
  }

  private static Response status(Request request) {
    String shard = request.queue().definition().shard();
    Replicas replicas = QuorumChecks.replicas(request);
    List<Nodes.Copy> copies = replicas.copies(shard);
    List<ObjectNode> members = new ArrayList<>();
    for (String node : replicas.holders(shard)) {
      ObjectNode member = Json.object().put("Node Name", node).put("Raft State", "unknown");
      if (copies.isEmpty() && replicas.holders(shard).size() == 1) {
        member.put("Raft State", isRunning(request, node) ? "leader" : "noproc");
      }
      for (Nodes.Copy copy : copies) {
        if (copy.node().equals(node)) {
          String state =
              copy.equals(copies.get(0)) ? "leader" : copy.online() ? "follower" : "noproc";
          member.put("Raft State", state).put("Lag", copy.lagEntries());
        }
      }
      members.add(member);
    }
    return Listing.of(request, members, "Node Name");
  }

  private static boolean isRunning(Request request, String node) {
    return request.broker().nodes().all().stream()
        .anyMatch(each -> each.name().equals(node) && each.running());
  }

  private static Response refuse(Request request) {
    Restriction.REPLICA_OPERATIONS.check(request);
    throw HttpError.badRequest(
        "Warren places replicas itself, and moves them when a node is added or removed. A queue's"
            + " policy or x-quorum-initial-group-size says how many it has");
  }

  /** A virtual host runs wherever its node does. */
  private static Response start(Request request) {
    String vhost = request.vhost().name();
    Nodes.Status node = request.node("node");
    if (!node.running()) {
      throw HttpError.badRequest(
          "vhost '%s' starts with node %s, which is down".formatted(vhost, node.name()));
    }
    return Response.NO_CONTENT;
  }

  private static Response act(Request request) {
    String queue = request.queue().definition().describe();
    if (!request.fields().text("action").equals("sync")) {
      throw HttpError.badRequest(
          "'action' must be sync: the replicas of " + queue + " always catch up");
    }
    return Response.NO_CONTENT;
  }
}
