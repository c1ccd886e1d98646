package dev.warren.launcher.cli;

import static dev.warren.launcher.terminal.Column.rate;
import static dev.warren.launcher.terminal.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.launcher.terminal.Column;
import dev.warren.launcher.terminal.Terminal;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Show totals, rates and nodes. Exits with 6 if a node is down or in alarm.")
public final class StatusCommand extends ApiCommand implements Runnable {
  private static final List<Column> OVERVIEW =
      List.of(
          text("Cluster", "cluster_name"),
          Column.of(
              "Version",
              all ->
                  all.path("product_name").asText() + " " + all.path("product_version").asText()),
          text("Connections", "object_totals/connections"),
          text("Consumers", "object_totals/consumers"),
          text("Queues", "object_totals/queues"),
          text("Messages ready", "queue_totals/messages_ready"),
          text("Unacknowledged", "queue_totals/messages_unacknowledged"),
          rate("Published/s", "publish"),
          rate("Delivered/s", "deliver_get"));

  @Override
  public void run() {
    JsonNode overview = api().get(Route.of("overview"));
    JsonNode nodes = api().get(Route.of("nodes"));
    ObjectNode status = Json.object().put("healthy", ClusterCommand.troubles(nodes).isEmpty());
    status.set("overview", overview);
    status.set("nodes", nodes);
    print(
        status,
        () -> {
          Terminal.details(overview, OVERVIEW);
          Terminal.say("");
          Terminal.table(nodes, ClusterCommand.NODES);
        });
    ClusterCommand.requireHealth(nodes);
  }
}
