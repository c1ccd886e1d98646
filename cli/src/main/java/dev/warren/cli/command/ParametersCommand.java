package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "parameters", description = "List, set and clear runtime parameters.")
public final class ParametersCommand extends VhostCommand implements Runnable {
  private static final String VALUE = "The value, or - to read it from standard input.";

  @Override
  @Command(name = "list", description = "List the parameters of virtual hosts.")
  public void run() {
    table(
        Json.filter(
            api().get(ApiPath.of("parameters").with("masked", true)),
            parameter -> chosenVhost == null || parameter.path("vhost").asText().equals(vhost())),
        text("VHOST", "vhost"),
        text("COMPONENT", "component"),
        text("NAME", "name"),
        text("VALUE", "value"));
  }

  @Command(name = "set", description = "Add or replace a parameter.")
  void set(
      @Parameters(paramLabel = "COMPONENT", description = "Such as shovel.") String component,
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "JSON", description = VALUE) String value)
      throws IOException {
    api().put(ApiPath.of("parameters", component, vhost(), name), body(value));
    done("Set " + describe(component, name));
  }

  @Command(name = "clear", description = "Remove a parameter.")
  void clear(
      @Parameters(paramLabel = "COMPONENT") String component,
      @Parameters(paramLabel = "NAME") String name) {
    api().delete(ApiPath.of("parameters", component, vhost(), name));
    done("Cleared " + describe(component, name));
  }

  @Command(name = "list-global", description = "List global parameters.")
  void listGlobal() {
    list(
        ApiPath.of("global-parameters").with("masked", true),
        text("NAME", "name"),
        text("VALUE", "value"));
  }

  @Command(name = "set-global", description = "Add or replace a global parameter.")
  void setGlobal(
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "JSON", description = VALUE) String value)
      throws IOException {
    api().put(ApiPath.of("global-parameters", name), body(value));
    done("Set global parameter '" + name + "'");
  }

  @Command(name = "clear-global", description = "Remove a global parameter.")
  void clearGlobal(@Parameters(paramLabel = "NAME") String name) {
    api().delete(ApiPath.of("global-parameters", name));
    done("Cleared global parameter '" + name + "'");
  }

  /**
   * Reads {@code -} from standard input, since a value may hold a password that must stay off the
   * command line.
   */
  private static JsonNode body(String argument) throws IOException {
    String value = argument.equals("-") ? new String(System.in.readAllBytes(), UTF_8) : argument;
    return Json.object().set("value", Json.parse("the value", value));
  }
}
