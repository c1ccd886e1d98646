package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.bytes;
import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.terminal.Column;
import java.util.ArrayList;
import java.util.List;

/** Defines the columns of a table of messages. */
final class MessageColumns {
  static final int SHOWN_BODY_BYTES = 80;

  private MessageColumns() {}

  /** Includes a column for the reason if any message was parked. */
  static List<Column> of(JsonNode messages) {
    List<Column> columns = new ArrayList<>();
    columns.add(text("ID", "id"));
    if (messages.path(0).has("due_at")) {
      columns.add(time("PUBLISHED", "published_at"));
      columns.add(time("DUE", "due_at"));
    } else {
      columns.add(text("STATE", "state"));
      columns.add(time("PUBLISHED", "published_at"));
      columns.add(number("DELIVERIES", "delivery_count"));
      columns.add(text("DIED IN", "origin_queue"));
    }
    if (messages.valueStream().anyMatch(message -> !parkedFor(message).isEmpty())) {
      columns.add(Column.of("PARKED FOR", MessageColumns::parkedFor));
    }
    columns.add(text("ROUTING KEY", "routing_key"));
    columns.add(bytes("SIZE", "payload_bytes"));
    columns.add(Column.of("BODY", MessageColumns::body));
    return columns;
  }

  private static String parkedFor(JsonNode message) {
    JsonNode headers = message.at("/properties/headers");
    String reason = headers.path("x-parked-reason").asText();
    return reason.equals("contract")
        ? "contract %s, %s: %s"
            .formatted(
                headers.path("x-parked-by").asText(),
                headers.path("x-parked-path").asText(),
                headers.path("x-parked-error").asText())
        : reason;
  }

  private static String body(JsonNode message) {
    if (message.path("payload_encoding").asText().equals("base64")) {
      return "(binary)";
    }
    boolean cut = message.path("payload_bytes").asLong() > SHOWN_BODY_BYTES;
    return message.path("payload").asText() + (cut ? "..." : "");
  }
}
