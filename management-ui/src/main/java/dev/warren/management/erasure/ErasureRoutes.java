package dev.warren.management.erasure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.erasure.ErasureService;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.concurrent.Futures;
import dev.warren.federation.mesh.Mesh;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.state.Erasure;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Declares the API routes that begin an erasure or a dry run, and give receipts. */
public final class ErasureRoutes {
  private static final long POLL_MS = 50;

  /** How long a dry run's answer waits for this site, and how much longer for its peers. */
  private static final long COUNTING_MS = 30_000;

  private static final long PEERS_MS = 5_000;

  private final Mesh mesh;

  public ErasureRoutes(Mesh mesh) {
    this.mesh = mesh;
  }

  public void declare(Routes routes) {
    routes.get("/api/erasures", Rule.ADMINISTRATOR).blocking(this::list);
    routes.get("/api/erasures/:vhost", Rule.ADMINISTRATOR).blocking(this::list);
    routes
        .get("/api/erasures/:vhost/:id", Rule.ADMINISTRATOR)
        .blocking(request -> Response.json(receipt(request, find(request))));
    routes.post("/api/erasures/:vhost", Rule.ADMINISTRATOR, "erasure.begin").async(this::begin);
  }

  private Response list(Request request) {
    String vhost = request.hasPath("vhost") ? request.vhost().name() : null;
    return Response.json(
        Json.array(
            request.topology().erasures().all().stream()
                .filter(
                    record ->
                        !record.erasure().dryRun()
                            && (vhost == null || record.erasure().vhost().equals(vhost)))
                .sorted(Comparator.comparingLong(record -> -record.erasure().cutoffMs()))
                .map(record -> receipt(request, record))
                .toList()));
  }

  private static ErasureRecord find(Request request) {
    String id = request.path("id");
    ErasureRecord record =
        HttpError.found(
            ErasureJson.isId(id)
                ? request.topology().erasures().get(HexFormat.fromHexDigitsToLong(id))
                : null);
    return HttpError.found(record.erasure().vhost().equals(request.path("vhost")) ? record : null);
  }

  private ObjectNode receipt(Request request, ErasureRecord record) {
    return ErasureJson.receipt(
        record, mesh.site().name(), request.broker().erasures().outstanding(record));
  }

  private CompletableFuture<Response> begin(Request request) {
    String vhost = request.vhost().name();
    Fields given = request.fields();
    given.checkKeys(Set.of("header", "key", "dry_run"));
    String header = given.shortText("header");
    JsonNode key = given.required("key");
    if (header.isEmpty()) {
      throw HttpError.badRequest("'header' must name a header");
    } else if (!key.isTextual() && !key.isIntegralNumber()) {
      throw HttpError.badRequest("'key' must be a string or a whole number");
    }
    boolean dryRun = given.flag("dry_run", false) || request.flag("dry_run");
    return request
        .broker()
        .erasures()
        .begin(vhost, header, key.asText(), dryRun, request.caller().name())
        .thenComposeAsync(
            erasure -> {
              // The audit log gets the id, and never the key.
              request.auditAs(erasure.name() + (dryRun ? " (dry run)" : ""));
              CompletableFuture<Response> answer = new CompletableFuture<>();
              answer(request, erasure, 0, 0, answer);
              return answer;
            },
            request.runtime().loop());
  }

  /** Answers at once for an erasure, and for a dry run once its counts have come. */
  private void answer(
      Request request,
      Erasure erasure,
      long waitedMs,
      long forPeersMs,
      CompletableFuture<Response> answer) {
    ErasureRecord record = request.topology().erasures().get(erasure.id());
    if (record == null) {
      answer.completeExceptionally(HttpError.notFound());
    } else if (!erasure.dryRun()) {
      answer.complete(
          Response.json(202, receipt(request, record))
              .with(
                  "location",
                  "/api/erasures/"
                      + URLEncoder.encode(erasure.vhost(), StandardCharsets.UTF_8)
                          .replace("+", "%20")
                      + "/"
                      + erasure.name()));
    } else if (record.isDone() || waitedMs >= COUNTING_MS || forPeersMs >= PEERS_MS) {
      answer.complete(Response.json(receipt(request, record)));
    } else {
      boolean doneHere =
          request.broker().erasures().outstanding(record).stream()
              .allMatch(ErasureService.Outstanding::isOfAPeer);
      Futures.after(
          request.runtime().loop(),
          POLL_MS,
          () ->
              answer(
                  request,
                  erasure,
                  waitedMs + POLL_MS,
                  doneHere ? forPeersMs + POLL_MS : 0,
                  answer));
    }
  }
}
