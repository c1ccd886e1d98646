package dev.warren.management.messages;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.client.Session;
import dev.warren.broker.node.Nodes;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.Caller;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Keeps the long operations on queues that were started through this node, and lists and cancels
 * those of all nodes.
 */
public final class Jobs {
  private static final String SERVICE = "jobs";
  private static final int MAX_RUNNING = 32;
  private static final int MAX_KEPT = 200;
  private static final long TIMEOUT_MS = 2_000;

  private final Nodes nodes;
  private final Deque<Job> jobs = new ArrayDeque<>();

  public Jobs(Nodes nodes) {
    this.nodes = nodes;
    nodes.serve(
        SERVICE,
        cancelled ->
            CompletableFuture.completedFuture(
                report(new String(cancelled, StandardCharsets.UTF_8))));
  }

  public void declare(Routes routes) {
    Rule rule = Rule.MANAGEMENT.inVhost();
    routes
        .get("/api/jobs", rule)
        .blocking(request -> Response.json(Json.array(visible(request, ""))));
    routes.get("/api/jobs/:id", rule).blocking(request -> Response.json(find(request)));
    routes.delete("/api/jobs/:id", rule, "job.cancel").blocking(this::cancel);
  }

  /** Starts a job in a session of the caller's, and answers with it. */
  Response start(Request request, Job job, Function<Session, CompletableFuture<Void>> work) {
    add(job);
    Futures.whenDone(request.inSession(work), (done, failure) -> job.end(failure));
    return Response.json(202, job.json()).with("location", "/api/jobs/" + job.id);
  }

  private synchronized void add(Job job) {
    if (jobs.stream().filter(Job::isRunning).count() >= MAX_RUNNING) {
      throw new HttpError(
          429, "too_many_requests", "this node already runs " + MAX_RUNNING + " jobs");
    } else if (jobs.size() >= MAX_KEPT) {
      jobs.stream().filter(old -> !old.isRunning()).findFirst().ifPresent(jobs::remove);
    }
    jobs.add(job);
  }

  /** Cancels the job of this id, if it is here, and describes all. */
  private synchronized byte[] report(String cancelledId) {
    jobs.stream().filter(job -> job.id.equals(cancelledId)).forEach(Job::cancel);
    return Json.bytes(Json.array(jobs.stream().map(Job::json).toList()));
  }

  private List<JsonNode> visible(Request request, String cancelledId) {
    Set<String> vhosts = request.vhostNames();
    byte[] none = "[]".getBytes(StandardCharsets.UTF_8);
    List<CompletableFuture<byte[]>> reports =
        nodes.all().stream()
            .map(
                node ->
                    nodes
                        .call(node.name(), SERVICE, cancelledId.getBytes(StandardCharsets.UTF_8))
                        .completeOnTimeout(none, TIMEOUT_MS, TimeUnit.MILLISECONDS)
                        .exceptionally(unreachable -> none))
            .toList();
    return reports.stream()
        .flatMap(report -> Json.parse(report.join()).valueStream())
        .filter(job -> vhosts.contains(job.path("vhost").asText()))
        .sorted(Comparator.comparingLong(job -> -job.path("started_at").asLong()))
        .toList();
  }

  private JsonNode find(Request request) {
    return visible(request, "").stream()
        .filter(job -> job.path("id").asText().equals(request.path("id")))
        .findAny()
        .orElseThrow(HttpError::notFound);
  }

  private Response cancel(Request request) {
    Caller caller = request.caller();
    if (!caller.is(UserTag.ADMINISTRATOR)
        && !find(request).path("user").asText().equals(caller.principal().id())) {
      throw HttpError.notAuthorised("only an administrator can cancel another user's job");
    }
    visible(request, find(request).path("id").asText());
    return Response.NO_CONTENT;
  }
}
