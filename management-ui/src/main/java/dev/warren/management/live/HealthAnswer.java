package dev.warren.management.live;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.management.http.Json;
import dev.warren.management.http.Response;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the responses of health checks: 200 for a pass, and 503 with a reason for a failure. */
public final class HealthAnswer {
  private HealthAnswer() {}

  static Response ok() {
    return ok(Json.object());
  }

  static Response ok(ObjectNode details) {
    return Response.json(details.put("status", "ok"));
  }

  static Response failed(String reason, ObjectNode details) {
    return Response.json(503, details.put("status", "failed").put("reason", reason));
  }

  /** Passes if the error is null. */
  public static Response of(@Nullable String error) {
    return error == null ? ok() : failed(error, Json.object());
  }

  /** Passes if nothing is failing. */
  public static Response of(String reason, String field, List<? extends JsonNode> failing) {
    return failing.isEmpty() ? ok() : failed(reason, Json.object().set(field, Json.array(failing)));
  }
}
