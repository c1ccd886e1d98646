package dev.warren.management.audit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.Broker;
import dev.warren.broker.counting.AccessCounts;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.UnconfirmedChange;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.RequestDispatcher;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records who changed what through this node's API, and has every other node copy the entries. */
public final class AuditLog implements RequestDispatcher.Audit, AutoCloseable {

  private static final int MAX_TARGET_LENGTH = 1_000;
  private static final long NO_ENTRY = 0;

  /**
   * The actions whose targets have the hash of a record's key. That confirms a guess, so it must
   * not reach a log that is kept elsewhere.
   */
  private static final Set<String> NAMING_KEYS = Set.of("stream.erase", "stream.replay");

  private final Nodes nodes;
  private final AuditReplica replica;
  private final List<AccessLog> accesses;

  public AuditLog(Broker broker, Path dataDirectory) {
    this.nodes = broker.nodes();
    this.replica = new AuditReplica(broker, "audit", dataDirectory);
    this.accesses =
        Stream.of(AccessCounts.Kind.values())
            .map(kind -> new AccessLog(kind, broker, dataDirectory))
            .toList();
  }

  public void declare(Routes routes) {
    routes
        .get("/api/audit", Rule.ADMINISTRATOR)
        .blocking(request -> AuditRoute.list(request, replica));
    accesses.forEach(log -> log.declare(routes));
  }

  @Override
  public CompletableFuture<Void> begun(Request request) {
    ObjectNode entry = entryFor(request, "unconfirmed");
    return entry == null
        ? CompletableFuture.completedFuture(null)
        : store(entry, takeEntry(request)).thenAccept(request.auditEntry()::set);
  }

  @Override
  public CompletableFuture<Void> done(Request request) {
    ObjectNode entry = entryFor(request, "done");
    return entry == null
        ? refused(request)
        : write(entry, loggedTarget(request), takeEntry(request)).thenApply(number -> null);
  }

  @Override
  public CompletableFuture<Void> refused(Request request) {
    long begun = takeEntry(request);
    return begun == NO_ENTRY
        ? CompletableFuture.completedFuture(null)
        : store(Json.object(), begun).thenApply(number -> null);
  }

  private static long takeEntry(Request request) {
    return request.auditEntry().getAndSet(NO_ENTRY);
  }

  @Override
  public CompletableFuture<Void> unconfirmed(Request request, Throwable failure) {
    ObjectNode entry = entryFor(request, "unconfirmed");
    if (entry == null) {
      return refused(request);
    }
    String logged = loggedTarget(request);
    InstantSource clock = request.broker().services().clock();
    CompletableFuture<Long> written = write(entry, logged, takeEntry(request));
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UnconfirmedChange change) {
        // Any other failure leaves the outcome open, which is what the entry says already.
        Futures.logFailure(
            change
                .made()
                .thenApply(made -> "done")
                .exceptionallyCompose(AuditLog::refusal)
                .thenCompose(
                    outcome ->
                        written.thenCompose(
                            number ->
                                write(decided(entry, outcome, clock.millis()), logged, number))),
            "record the outcome of a change");
      }
    }
    return written.thenApply(number -> null);
  }

  private static CompletableFuture<String> refusal(Throwable failure) {
    return Futures.cause(failure) instanceof HttpError
        ? CompletableFuture.completedFuture("refused")
        : CompletableFuture.failedFuture(failure);
  }

  private static ObjectNode decided(ObjectNode unconfirmed, String outcome, long timeMs) {
    return unconfirmed
        .deepCopy()
        .put("time", timeMs)
        .put("outcome", outcome)
        .put("requested_at", unconfirmed.path("time").asLong());
  }

  private @Nullable ObjectNode entryFor(Request request, String outcome) {
    String action = request.route().action();
    String target = request.auditTarget();
    if (action == null || target == null) {
      return null;
    }
    return Json.object()
        .put("time", request.broker().services().clock().millis())
        .put("user", request.caller().auditName())
        .put("address", request.http().remoteAddress().hostAddress())
        .put("node", nodes.self())
        .put("action", action)
        .put("vhost", request.auditVhost())
        .put(
            "target",
            target.length() > MAX_TARGET_LENGTH
                ? target.substring(0, MAX_TARGET_LENGTH) + "..."
                : target)
        .put("outcome", outcome);
  }

  /** What the node's log has in place of the entry's target, or null. */
  private static @Nullable String loggedTarget(Request request) {
    return NAMING_KEYS.contains(request.route().action()) ? request.path("name") : null;
  }

  /**
   * Stores an entry and also logs it, since logs can be kept for longer. Completes with its number.
   */
  private CompletableFuture<Long> write(ObjectNode entry, @Nullable String logged, long replaces) {
    ObjectNode line = logged == null ? entry : entry.deepCopy().put("target", logged);
    AuditLine.log(line);
    return store(entry, replaces);
  }

  private CompletableFuture<Long> store(ObjectNode entry, long replaces) {
    return replica
        .add(replaces == NO_ENTRY ? entry : AuditStore.replacing(replaces, entry))
        .exceptionally(
            failure -> {
              LogEvents.of("audit.not_stored")
                  .warn("That entry may be missing from the audit file: {}", failure.toString());
              return NO_ENTRY;
            });
  }

  @Override
  public void close() {
    accesses.forEach(AccessLog::close);
    replica.close();
  }
}
