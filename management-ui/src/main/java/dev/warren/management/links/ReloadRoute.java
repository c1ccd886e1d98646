package dev.warren.management.links;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.node.Nodes;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Serves the route that makes every running node read its configuration files again. */
public final class ReloadRoute {
  private static final String SERVICE = "config.reload";
  private static final long ANSWER_SECONDS = 20;

  /**
   * What came of it on one node.
   *
   * @param result what changed, or why nothing did
   */
  public record Outcome(boolean applied, String result) {
    private ObjectNode json() {
      return Json.object().put("applied", applied).put("result", result);
    }
  }

  private ReloadRoute() {}

  /** Registers the action with which this node reloads. */
  public static void serve(Nodes nodes, Supplier<CompletableFuture<Outcome>> reload) {
    nodes.serve(SERVICE, question -> reload.get().thenApply(done -> Json.bytes(done.json())));
  }

  public static void declare(Routes routes) {
    routes
        .post("/api/config/reload", Rule.ADMINISTRATOR, "config.reload")
        .blocking(request -> reloadAll(request.broker().nodes()));
  }

  private static Response reloadAll(Nodes nodes) {
    List<CompletableFuture<ObjectNode>> asked =
        nodes.all().stream()
            .filter(Nodes.Status::running)
            .map(node -> ask(nodes, node.name()))
            .toList();
    List<ObjectNode> outcomes = asked.stream().map(CompletableFuture::join).toList();
    if (outcomes.stream().allMatch(outcome -> outcome.path("applied").asBoolean())) {
      return Response.json(Json.array(outcomes));
    }
    throw HttpError.badRequest(
        outcomes.stream().map(ReloadRoute::inWords).collect(Collectors.joining(". ")));
  }

  private static CompletableFuture<ObjectNode> ask(Nodes nodes, String node) {
    return nodes
        .call(node, SERVICE, new byte[0])
        .orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS)
        .thenApply(answer -> (ObjectNode) Json.parse(answer))
        .exceptionally(failure -> new Outcome(false, "it did not answer").json())
        .thenApply(outcome -> outcome.put("node", node));
  }

  private static String inWords(JsonNode outcome) {
    return outcome.path("node").asText()
        + (outcome.path("applied").asBoolean() ? " reloaded: " : " did not reload: ")
        + outcome.path("result").asText();
  }
}
