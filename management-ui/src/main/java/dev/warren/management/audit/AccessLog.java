package dev.warren.management.audit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.Broker;
import dev.warren.broker.counting.AccessCounts;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.management.http.Json;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * Writes one kind of access to the audit log, in batches and off every event loop. Each kind has
 * files of its own, so no flood pushes out the changes or another kind.
 */
final class AccessLog implements AutoCloseable {
  private static final long INTERVAL_MS = 1_000;

  private final AccessCounts.Kind kind;
  private final AccessCounts counts;
  private final String node;
  private final String name;
  private final AuditReplica replica;
  private boolean failing;

  AccessLog(AccessCounts.Kind kind, Broker broker, Path dataDirectory) {
    this.kind = kind;
    this.counts = broker.services().counters().accesses();
    this.node = broker.nodes().self();
    this.name = kind.name().toLowerCase(Locale.ROOT);
    this.replica =
        new AuditReplica(broker, "audit." + name, dataDirectory.resolve("audit-" + name));
    replica.every(INTERVAL_MS, () -> write(false));
  }

  void declare(Routes routes) {
    routes
        .get("/api/audit/" + name, Rule.ADMINISTRATOR)
        .blocking(
            request -> {
              replica.execute(() -> write(false)).join();
              return AuditRoute.list(request, replica);
            });
  }

  /** Runs on the replica's thread, so a slow disk makes the batches larger and not more. */
  private void write(boolean all) {
    List<ObjectNode> entries = counts.take(kind, all).stream().map(this::entryFor).toList();
    if (entries.isEmpty()) {
      return;
    }
    entries.forEach(AuditLine::log);
    try {
      replica.store().addAll(entries);
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LogEvents.of("audit.not_stored")
            .warn("The audit file of {} is missing entries: {}", name, e.toString());
      }
      failing = true;
    }
  }

  private ObjectNode entryFor(AccessCounts.Tally tally) {
    AccessCounts.Access access = tally.access();
    return Json.object()
        .put("time", tally.firstMs())
        .put("user", access.user().isEmpty() ? "(unknown)" : access.user())
        .put("address", access.address())
        .put("node", node)
        .put("action", access.action())
        .put("vhost", access.vhost())
        .put("target", access.target())
        .put("outcome", kind == AccessCounts.Kind.REFUSALS ? "refused" : "done")
        .put("count", tally.count())
        .put("last_time", tally.lastMs());
  }

  @Override
  public void close() {
    Futures.logExpectedFailure(replica.execute(() -> write(true)), "write the last audit entries");
    replica.close();
  }
}
