package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.PlainErrors;
import dev.warren.queues.definition.QueueDefinition;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The progress and state of a long operation on one queue, such as a move. One thread does the
 * work, and any may cancel it.
 */
final class Job {
  final String id = UUID.randomUUID().toString();
  final String vhost;
  private final ObjectNode description;
  private volatile String state = "running";
  private volatile boolean cancelled;
  private volatile @Nullable String error;
  private volatile @Nullable String waitingFor;
  private volatile long total;
  private final AtomicLong scanned = new AtomicLong();
  private final AtomicLong done = new AtomicLong();
  private final Map<SkipReason, Long> skipped = new ConcurrentSkipListMap<>();

  Job(String action, QueueDefinition from, @Nullable String to, String user) {
    this.vhost = from.vhost();
    description = Json.object().put("id", id).put("action", action).put("vhost", vhost);
    description.put(from.role() == QueueDefinition.Role.DELAY ? "exchange" : "queue", from.name());
    description.put("to", to).put("user", user).put("started_at", System.currentTimeMillis());
  }

  boolean isCancelled() {
    return cancelled;
  }

  /** Counts a scanned page, of a queue whose length was {@code of}. */
  void scanned(long messages, long of) {
    if (scanned.getAndAdd(messages) == 0) {
      total = of;
    }
  }

  void done(long messages) {
    done.addAndGet(messages);
  }

  void skipped(SkipReason reason, long messages) {
    if (messages > 0) {
      skipped.merge(reason, messages, Long::sum);
    }
  }

  void waitingFor(@Nullable String what) {
    waitingFor = what;
  }

  void cancel() {
    cancelled = true;
  }

  boolean isRunning() {
    return state.equals("running");
  }

  void end(@Nullable Throwable failure) {
    error =
        failure == null ? null : PlainErrors.of(String.valueOf(HttpError.of(failure).getMessage()));
    state = failure != null ? "failed" : cancelled ? "cancelled" : "done";
  }

  ObjectNode json() {
    // The state first, so that the counts of a job that has ended are its last.
    ObjectNode json =
        description
            .deepCopy()
            .put("state", state)
            .put("total", total)
            .put("scanned", scanned.get())
            .put("done", done.get())
            .put("waiting_for", isRunning() ? waitingFor : null)
            .put("error", error);
    Map<SkipReason, Long> reasons = new TreeMap<>(skipped);
    ArrayNode list =
        json.put("skipped", reasons.values().stream().mapToLong(Long::longValue).sum())
            .putArray("skipped_because");
    reasons.forEach(
        (reason, count) ->
            list.addObject()
                .put("reason", reason.name().toLowerCase(Locale.ROOT))
                .put("count", count)
                .put("text", reason.text));
    return json;
  }
}
