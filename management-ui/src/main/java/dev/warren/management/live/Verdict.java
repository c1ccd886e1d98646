package dev.warren.management.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.management.http.Answer;
import dev.warren.management.http.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answers of health checks. */
public final class Verdict {
  private Verdict() {}

  static Answer ok() {
    return ok(Json.object());
  }

  static Answer ok(ObjectNode details) {
    return Answer.json(details.put("status", "ok"));
  }

  static Answer failed(String reason, ObjectNode details) {
    return Answer.json(503, details.put("status", "failed").put("reason", reason));
  }

  /** Passes if there is no fault. */
  static Answer of(@Nullable String fault) {
    return fault == null ? ok() : failed(fault, Json.object());
  }

  /** Passes if there are no culprits. */
  public static Answer of(String reason, String field, List<? extends JsonNode> culprits) {
    return culprits.isEmpty()
        ? ok()
        : failed(reason, Json.object().set(field, Json.array(culprits)));
  }
}
