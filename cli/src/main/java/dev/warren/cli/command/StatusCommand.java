package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.rate;
import static dev.warren.cli.terminal.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description =
        "Show totals, rates and nodes. Exits with 6 if a node or queue is down, or in alarm.")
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
          total("Messages ready", "messages_ready"),
          total("Unacknowledged", "messages_unacknowledged"),
          rate("Published/s", "publish"),
          rate("Delivered/s", "deliver_get"));

  @Override
  public void run() {
    JsonNode overview = api().get(ApiPath.of("overview"));
    JsonNode nodes = api().get(ApiPath.of("nodes"));
    List<String> problems = new ArrayList<>(ClusterCommand.problems(nodes));
    if (!overview.path("majority").asBoolean(true)) {
      problems.add("the majority is lost");
    }
    if (lacksQueues(overview)) {
      problems.add("some queues do not answer");
    }
    ObjectNode status = Json.object().put("healthy", problems.isEmpty());
    status.set("overview", overview);
    status.set("nodes", nodes);
    print(
        status,
        () -> {
          Terminal.details(overview, OVERVIEW);
          Terminal.say("");
          Terminal.table(nodes, ClusterCommand.NODES);
        });
    ClusterCommand.requireNo(problems);
  }

  private static boolean lacksQueues(JsonNode overview) {
    return overview.path("missing_queues").asLong() > 0;
  }

  private static Column total(String title, String field) {
    return Column.of(
        title,
        all ->
            (lacksQueues(all) ? "at least " : "") + all.path("queue_totals").path(field).asText());
  }
}
