package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import java.util.List;

/**
 * How far one queue has come.
 *
 * @param link its row of Warren's {@code /api/migration}
 * @param streamRecords how many records it has at the old broker, if it is a stream, and else zero
 */
record Move(JsonNode link, long streamRecords) {
  static final List<Column> COLUMNS =
      List.of(
          Column.text("VHOST", "vhost"),
          Column.text("QUEUE", "name"),
          Column.number("MOVED", "moved"),
          Column.number("LEFT", "left"),
          Column.number("HERE", "here"),
          Column.number("REPEATS SKIPPED", "repeats_skipped"),
          Column.number("MAYBE TWICE", "possible_repeats"),
          Column.text("STATE", "state"));

  Name name() {
    return Name.of(link);
  }

  long moved() {
    return link.path("forwarded").asLong();
  }

  /** What the link itself has counted, which for a stream at RabbitMQ is only what is in flight. */
  long backlog() {
    return link.path("backlog").asLong();
  }

  long left() {
    return Math.max(backlog(), streamRecords - moved());
  }

  boolean isRunning() {
    return link.path("state").asText().equals("running");
  }

  boolean isWaiting() {
    return isRunning() && link.hasNonNull("waiting");
  }

  boolean waitsFor(String reason) {
    return isRunning() && link.path("waiting").asText().equals(reason);
  }

  String state() {
    if (!isRunning()) {
      return link.path("state").asText()
          + (link.hasNonNull("error") ? ": " + link.path("error").asText() : "");
    }
    return switch (link.path("waiting").asText()) {
      case "consumers_there" -> "waits: consumed at RabbitMQ";
      case "no_consumer_here" -> "waits for a consumer here";
      case "gone" -> "deleted at RabbitMQ";
      default -> backlog() == 0 ? "up to date" : "moving";
    };
  }

  ObjectNode toJson(long here) {
    return Json.object()
        .put("vhost", name().vhost())
        .put("name", name().name())
        .put("moved", moved())
        .put("left", left())
        .put("here", here)
        .put("repeats_skipped", link.path("skipped").asLong())
        .put("possible_repeats", link.path("possible_repeats").asLong())
        .put("state", state());
  }

  @Override
  public String toString() {
    return name() + " (" + left() + " left; " + state() + ")";
  }
}
