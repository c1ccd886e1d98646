package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static picocli.CommandLine.ScopeType.INHERIT;

import dev.warren.cli.api.ApiPath;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "policies", description = "List, set and clear policies and operator policies.")
public final class PoliciesCommand extends VhostCommand implements Runnable {
  @Option(names = "--operator", scope = INHERIT, description = "Operator policies instead.")
  private boolean operator;

  @Override
  @Command(name = "list", description = "List policies.")
  public void run() {
    list(
        ApiPath.of(collection(), chosenVhost),
        text("VHOST", "vhost"),
        text("NAME", "name"),
        text("PATTERN", "pattern"),
        text("APPLIES TO", "apply-to"),
        number("PRIORITY", "priority"),
        text("DEFINITION", "definition"));
  }

  @Command(name = "set", description = "Add or replace a policy.")
  void set(
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "PATTERN", description = "A regular expression for names.")
          String pattern,
      @Parameters(paramLabel = "JSON", description = "Such as '{\"max-length\": 1000}'.")
          String definition,
      @Mixin PolicyScope scope) {
    api().put(ApiPath.of(collection(), vhost(), name), scope.policy(pattern, definition));
    done("Set " + describe("policy", name));
  }

  @Command(name = "clear", description = "Remove a policy.")
  void clear(@Parameters(paramLabel = "NAME") String name) {
    api().delete(ApiPath.of(collection(), vhost(), name));
    done("Cleared " + describe("policy", name));
  }

  private String collection() {
    return operator ? "operator-policies" : "policies";
  }
}
