package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.bytes;
import static dev.warren.cli.terminal.Column.duration;
import static dev.warren.cli.terminal.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "cluster", description = "Show, add, remove, drain and revive nodes.")
public final class ClusterCommand extends ApiCommand implements Runnable {
  static final List<Column> NODES =
      List.of(
          text("NODE", "name"),
          text("ADDRESS", "address"),
          Column.of("STATE", ClusterCommand::state),
          duration("UPTIME", "uptime"),
          bytes("MEMORY", "mem_used"),
          bytes("DISK FREE", "disk_free"));

  @Override
  @Command(
      name = "status",
      description = "List the nodes. Exits with 6 if one is down or in alarm.")
  public void run() {
    JsonNode nodes = api().get(ApiPath.of("nodes"));
    print(nodes, () -> Terminal.table(nodes, NODES));
    requireNo(problems(nodes));
  }

  @Command(
      name = "add",
      description = "Admit a node that has been started with an empty directory.")
  void add(
      @Parameters(paramLabel = "NODE") String name,
      @Parameters(paramLabel = "HOST:PORT", description = "Its cluster listener.") String address) {
    api().post(ApiPath.of("nodes"), Json.object().put("name", name).put("address", address));
    done("Added node '" + name + "'");
  }

  @Command(name = "remove", description = "Move a node's copies elsewhere, and let it go for good.")
  void remove(@Parameters(paramLabel = "NODE") String name, @Mixin Confirmation confirmation) {
    confirmation.require("Remove node '" + name + "' from the cluster?");
    api().delete(ApiPath.of("nodes", name));
    done("Node '" + name + "' is leaving the cluster");
  }

  @Command(name = "drain", description = "Have a node hand over its work, before maintenance.")
  void drain(
      @Parameters(paramLabel = "NODE") String name,
      @Option(names = "--force", description = "Even if no other node serves clients.")
          boolean force) {
    api().put(ApiPath.of("nodes", name, "drain").with("force", force), Json.object());
    done("Draining node '" + name + "'");
  }

  @Command(name = "revive", description = "Put a drained node back to work.")
  void revive(@Parameters(paramLabel = "NODE") String name) {
    api().delete(ApiPath.of("nodes", name, "drain"));
    done("Revived node '" + name + "'");
  }

  static void requireNo(List<String> problems) {
    if (!problems.isEmpty()) {
      throw new CommandFailure(CommandFailure.Kind.UNHEALTHY, String.join("; ", problems));
    }
  }

  static List<String> problems(JsonNode nodes) {
    return nodes
        .valueStream()
        .filter(
            node -> !is(node, "running") || is(node, "mem_alarm") || is(node, "disk_free_alarm"))
        .map(node -> "node '" + node.path("name").asText() + "': " + state(node))
        .toList();
  }

  private static String state(JsonNode node) {
    List<String> words = new ArrayList<>(List.of(is(node, "running") ? "running" : "down"));
    if (is(node, "being_drained")) {
      words.add("drained");
    }
    if (is(node, "leaving")) {
      words.add("leaving");
    }
    if (is(node, "mem_alarm")) {
      words.add("memory alarm");
    }
    if (is(node, "disk_free_alarm")) {
      words.add("disk alarm");
    }
    return String.join(", ", words);
  }

  private static boolean is(JsonNode node, String flag) {
    return node.path(flag).asBoolean();
  }
}
