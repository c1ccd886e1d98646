package dev.warren.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Terminal;
import picocli.CommandLine.Command;

@Command(
    name = "reload",
    description = "Have every node read its files of settings and shovels again.")
public final class ReloadCommand extends ApiCommand implements Runnable {
  @Override
  public void run() {
    JsonNode nodes = api().post(ApiPath.of("config", "reload"), Json.object());
    print(nodes, () -> nodes.forEach(ReloadCommand::say));
  }

  private static void say(JsonNode node) {
    Terminal.say(node.path("node").asText() + ": " + node.path("result").asText());
  }
}
