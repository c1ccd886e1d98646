package dev.warren.cli.command;

import static picocli.CommandLine.ScopeType.INHERIT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiOptions;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Prompts;
import dev.warren.cli.terminal.Terminal;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The base of a group of subcommands that use the HTTP API. Each is a method annotated with
 * {@code @Command}, and inherits the options declared here. A new group must be listed in the
 * launcher's {@code Warren} class.
 */
public abstract class ApiCommand {
  @Mixin protected final ApiOptions apiOptions = new ApiOptions();

  @Option(names = "--json", scope = INHERIT, description = "Print JSON instead of text.")
  protected boolean json;

  protected final Api api() {
    return apiOptions.api();
  }

  protected final void list(ApiPath path, Column... columns) {
    table(api().get(path), columns);
  }

  protected final void table(JsonNode rows, Column... columns) {
    print(rows, () -> Terminal.table(rows, List.of(columns)));
  }

  protected final void details(JsonNode object, Column... fields) {
    print(object, () -> Terminal.details(object, List.of(fields)));
  }

  protected final void print(JsonNode value, Runnable asText) {
    if (json) {
      Terminal.json(value);
    } else {
      asText.run();
    }
  }

  /** Reports a change. */
  protected final void done(String message) {
    print(Json.object().put("result", message), () -> Terminal.say(message));
  }

  /** The {@code --yes} option of a command that destroys something. */
  static final class Confirmation {
    @Option(
        names = {"-y", "--yes"},
        description = "Do not ask first.")
    boolean given;

    void require(String question) {
      if (!given && !Prompts.agrees(question)) {
        throw new CommandFailure(CommandFailure.Kind.REFUSED, "nothing was changed");
      }
    }
  }
}
