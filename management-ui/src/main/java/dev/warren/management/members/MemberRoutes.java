package dev.warren.management.members;

import dev.warren.broker.json.Fields;
import dev.warren.broker.node.Nodes;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds, removes and drains the nodes of a cluster. */
public final class MemberRoutes {
  private static final long TIMEOUT_MS = 20_000;
  private static final long POLL_MS = 100;

  private final Nodes nodes;
  private final NodeDrainer drainer;

  public MemberRoutes(Nodes nodes) {
    this.nodes = nodes;
    this.drainer = new NodeDrainer(nodes);
  }

  public void declare(Routes routes) {
    routes.post("/api/nodes", Rule.ADMINISTRATOR, "node.add").async(this::add);
    routes
        .delete("/api/nodes/:node", Rule.ADMINISTRATOR, "node.remove")
        .async(
            request ->
                nodes.remove(request.node("node").name()).thenApply(done -> Response.NO_CONTENT));
    routes
        .put("/api/nodes/:node/drain", Rule.ADMINISTRATOR, "node.drain")
        .async(
            request ->
                drain(
                    request,
                    request.flag("force") ? NodeDrainer.Command.FORCE : NodeDrainer.Command.DRAIN));
    routes
        .delete("/api/nodes/:node/drain", Rule.ADMINISTRATOR, "node.revive")
        .async(request -> drain(request, NodeDrainer.Command.REVIVE));
  }

  private Optional<Nodes.Status> find(String name) {
    return nodes.all().stream().filter(node -> node.name().equals(name)).findAny();
  }

  private CompletableFuture<Response> drain(Request request, NodeDrainer.Command command) {
    String node = request.node("node").name();
    return drainer
        .send(node, command)
        .orTimeout(TIMEOUT_MS, TimeUnit.MILLISECONDS)
        .handle(
            (accepted, failure) -> {
              if (failure != null) {
                throw HttpError.unavailable("node " + node + " cannot be reached");
              } else if (!accepted) {
                throw new HttpError(
                    409,
                    "last_serving_node",
                    "no node but "
                        + node
                        + " serves clients, so draining it closes them all and leaves nowhere to connect. To do it anyway, use force=true, or --force on the command line");
              }
              return Response.NO_CONTENT;
            });
  }

  private CompletableFuture<Response> add(Request request) {
    Fields given = request.fields();
    String name = given.text("name");
    Matcher address =
        Pattern.compile("\\[?([\\w.:%-]+?)]?:([0-9]{1,5})").matcher(given.text("address"));
    if (!name.matches("[\\w.@-]{1,255}")
        || !address.matches()
        || Integer.parseInt(address.group(2)) > 65_535) {
      throw HttpError.badRequest(
          "'name' must be a node's name, and 'address' the host and port of its cluster listener");
    }
    request.auditAs(name);
    nodes.invite(
        name,
        InetSocketAddress.createUnresolved(address.group(1), Integer.parseInt(address.group(2))));
    return awaitMember(request, name, TIMEOUT_MS);
  }

  private CompletableFuture<Response> awaitMember(Request request, String name, long leftMs) {
    if (find(name).filter(Nodes.Status::running).isPresent()) {
      return CompletableFuture.completedFuture(Response.NO_CONTENT);
    } else if (leftMs <= 0) {
      throw HttpError.unavailable(
          "node "
              + name
              + " has not joined. Start it with an empty data directory, this cluster's secret and a list that names its members");
    }
    Executor later =
        CompletableFuture.delayedExecutor(POLL_MS, TimeUnit.MILLISECONDS, request.runtime().loop());
    return CompletableFuture.completedFuture(name)
        .thenComposeAsync(same -> awaitMember(request, name, leftMs - POLL_MS), later);
  }
}
