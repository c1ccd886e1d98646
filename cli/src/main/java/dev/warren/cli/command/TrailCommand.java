package dev.warren.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "trail",
    description = "Show what has become of each event of a key, at every site of the mesh.")
public final class TrailCommand extends VhostCommand implements Runnable {
  @Parameters(paramLabel = "KEY", description = "The value of the policy's trail-header.")
  private String key = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many of the newest events (default and at most: 1000).")
  private @Nullable Integer limit;

  @Override
  public void run() {
    JsonNode trail = api().get(ApiPath.of("trail", vhost()).with("key", key).with("limit", limit));
    print(trail, () -> show(trail));
    warn(trail);
  }

  private void show(JsonNode trail) {
    if (trail.path("items").isEmpty()) {
      Terminal.say(
          "No event of key '"
              + key
              + "' is known. Only an exchange whose policy has a trail-header leaves a trail.");
      return;
    }
    List<JsonNode> rows = new ArrayList<>();
    for (JsonNode event : trail.path("items")) {
      ObjectNode row = Json.object().set("event", event);
      rows.add(row);
      for (int i = 0; i < event.path("deliveries").size(); i++) {
        if (i > 0) {
          row = Json.object();
          rows.add(row);
        }
        row.set("delivery", event.path("deliveries").get(i));
      }
    }
    Terminal.table(
        rows,
        List.of(
            Column.time("PUBLISHED", "event/time"),
            Column.text("BY", "event/user"),
            Column.text("AT", "event/site"),
            Column.text("EXCHANGE", "event/exchange"),
            Column.text("ROUTING KEY", "event/routing_key"),
            Column.text("SITE", "delivery/site"),
            Column.of("QUEUE", row -> qualified(row.path("delivery"), "queue", "consumer")),
            Column.of("STATE", row -> qualified(row.path("delivery"), "state", "reason")),
            Column.time("SINCE", "delivery/time")));
  }

  private static String qualified(JsonNode delivery, String field, String detail) {
    return delivery.path(field).asText()
        + (delivery.hasNonNull(detail) ? " (" + delivery.path(detail).asText() + ")" : "");
  }

  /** Says what the answer leaves out, so that no missing delivery passes for a lost one. */
  private static void warn(JsonNode trail) {
    for (JsonNode site : trail.path("sites")) {
      String name = "Site '" + site.path("site").asText() + "'";
      if (!site.path("answered").asBoolean()) {
        Terminal.note(name + " did not answer: " + site.path("error").asText());
      } else if (!site.path("complete").asBoolean()) {
        Terminal.note(name + " could not answer for all of its queues");
      }
    }
    trail
        .path("items")
        .valueStream()
        .flatMap(event -> event.path("withheld_by").valueStream())
        .map(JsonNode::asText)
        .distinct()
        .forEach(
            site ->
                Terminal.note(
                    "Site '" + site + "' has left out queues that the link's user may not read"));
    if (trail.path("more").asBoolean()) {
      Terminal.note("There are older events");
    }
  }
}
