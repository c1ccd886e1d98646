package dev.warren.management.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.warren.broker.Nodes;
import dev.warren.management.http.Answer;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Page;
import dev.warren.management.http.Request;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each node keeps the changes that were made through it, and a reader asks them all. */
public final class AuditLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
  private static final String SERVICE = "audit";
  private static final long FILE_BYTES = 4 << 20;
  private static final int LONGEST_TARGET = 1_000;
  private static final int UNPAGED_ENTRIES = 500;
  private static final int DEEPEST_ENTRY = 10_000;
  private static final long ANSWER_SECONDS = 5;
  private static final List<String> SEARCHED =
      List.of("user", "address", "node", "action", "vhost", "target");

  private final Nodes nodes;
  private final AuditFiles files;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("warren-audit", true));

  public AuditLog(Nodes nodes, Path dataDirectory) {
    this.nodes = nodes;
    this.files = new AuditFiles(dataDirectory, FILE_BYTES);
    nodes.serve(
        SERVICE,
        question -> CompletableFuture.supplyAsync(() -> newest(Json.parse(question)), thread));
  }

  public void declare(Routes routes) {
    routes.get("/api/audit", Rule.ADMINISTRATOR).blocking(this::list);
  }

  /** Notes a request that has succeeded, if its route has an action. It never fails. */
  public CompletableFuture<Void> record(Request request) {
    String action = request.route().action();
    String target = request.auditTarget();
    if (action == null || target == null) {
      return CompletableFuture.completedFuture(null);
    }
    String line =
        Json.object()
            .put("time", request.broker().services().clock().millis())
            .put("user", request.caller().name())
            .put("address", request.http().remoteAddress().hostAddress())
            .put("node", nodes.self())
            .put("action", action)
            .put("vhost", request.hasPath("vhost") ? request.path("vhost") : null)
            .put(
                "target",
                target.length() > LONGEST_TARGET
                    ? target.substring(0, LONGEST_TARGET) + "..."
                    : target)
            .toString();
    return CompletableFuture.runAsync(() -> write(line), thread);
  }

  /** To the node's log too, which can be kept for longer and elsewhere. */
  private void write(String line) {
    LOG.info("Audit: {}", line);
    try {
      files.append(line);
    } catch (IOException e) {
      LOG.warn("That entry is missing from the audit file: {}", e.toString());
    }
  }

  private byte[] newest(JsonNode question) {
    String search = question.path("search").asText().toLowerCase(Locale.ROOT);
    int wanted = question.path("count").asInt();
    Deque<JsonNode> newest = new ArrayDeque<>();
    AtomicInteger total = new AtomicInteger();
    AtomicInteger found = new AtomicInteger();
    try {
      files.read(
          entry -> {
            total.incrementAndGet();
            if (SEARCHED.stream()
                .anyMatch(
                    key -> entry.path(key).asText("").toLowerCase(Locale.ROOT).contains(search))) {
              found.incrementAndGet();
              newest.addFirst(entry);
              if (newest.size() > wanted) {
                newest.removeLast();
              }
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Json.bytes(
        Json.object()
            .put("total", total.get())
            .put("found", found.get())
            .set("entries", Json.array(newest)));
  }

  private Answer list(Request request) {
    Page asked = Page.of(request);
    Page page = asked == null ? new Page(1, UNPAGED_ENTRIES) : asked;
    if (page.end() > DEEPEST_ENTRY) {
      throw HttpError.badRequest(
          "pages end at entry " + DEEPEST_ENTRY + "; search with 'name' for older ones");
    }
    byte[] question =
        Json.bytes(
            Json.object()
                .put("search", Objects.requireNonNullElse(request.query("name"), ""))
                .put("count", page.end()));
    Map<String, CompletableFuture<byte[]>> calls = new TreeMap<>();
    nodes
        .all()
        .forEach(
            node ->
                calls.put(
                    node.name(),
                    nodes
                        .call(node.name(), SERVICE, question)
                        .orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS)));

    List<JsonNode> entries = new ArrayList<>();
    List<String> silent = new ArrayList<>();
    int total = 0;
    int found = 0;
    for (var call : calls.entrySet()) {
      try {
        JsonNode report = Json.parse(call.getValue().join());
        report.path("entries").forEach(entries::add);
        total += report.path("total").asInt();
        found += report.path("found").asInt();
      } catch (CompletionException unreachable) {
        silent.add(call.getKey());
      }
    }
    entries.sort(Comparator.comparingLong(entry -> -entry.path("time").asLong()));
    ArrayNode shown = Json.array(page.cut(entries));
    return Answer.json(
        asked == null
            ? shown
            : page.envelope(shown, found, total).set("missing_nodes", Json.texts(silent)));
  }

  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(ANSWER_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
