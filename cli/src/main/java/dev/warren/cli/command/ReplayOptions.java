package dev.warren.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code warren streams replay}: which records to take, and whether to wait. */
final class ReplayOptions {
  @Option(names = "--from-offset", paramLabel = "N", description = "The first offset to take.")
  private @Nullable Long fromOffset;

  @Option(names = "--to-offset", paramLabel = "N", description = "The last offset to take.")
  private @Nullable Long toOffset;

  @Option(
      names = "--from-time",
      paramLabel = "TIME",
      description = "Such as 2026-03-01T00:00:00Z, or milliseconds since 1970.")
  private @Nullable String fromTime;

  @Option(names = "--to-time", paramLabel = "TIME", description = "The last time to take.")
  private @Nullable String toTime;

  @Option(names = "--routing-key", paramLabel = "PATTERN", description = "Such as 'employee.*'.")
  private @Nullable String routingKey;

  @Option(names = "--key", paramLabel = "KEY", description = "Only this key's records.")
  private @Nullable String key;

  @Option(names = "--snapshot", description = "Only the newest record of each key.")
  private boolean snapshot;

  @Option(names = "--detach", description = "Start the job, and do not wait for it.")
  boolean detach;

  ObjectNode into(String queue) {
    ObjectNode request = Json.object().put("to", queue).put("snapshot", snapshot);
    request.put("from_offset", fromOffset).put("to_offset", toOffset);
    request.put("routing_key", routingKey).put("key", key);
    return putTime(putTime(request, "from_time", fromTime), "to_time", toTime);
  }

  /** The API takes milliseconds as a number, and any other time as text. */
  static ObjectNode putTime(ObjectNode request, String field, @Nullable String time) {
    return time != null && time.matches("[0-9]{1,18}")
        ? request.put(field, Long.parseLong(time))
        : request.put(field, time);
  }
}
