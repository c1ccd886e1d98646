package dev.warren.launcher.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.launcher.terminal.Terminal;
import picocli.CommandLine.Command;

@Command(
    name = "reload",
    description = "Have every node read its files of settings and shovels again.")
public final class ReloadCommand extends ApiCommand implements Runnable {
  @Override
  public void run() {
    JsonNode nodes = api().post(Route.of("config", "reload"), Json.object());
    print(nodes, () -> nodes.forEach(ReloadCommand::say));
  }

  private static void say(JsonNode node) {
    Terminal.say(node.path("node").asText() + ": " + node.path("result").asText());
  }
}
