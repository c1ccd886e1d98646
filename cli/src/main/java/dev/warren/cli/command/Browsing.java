package dev.warren.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that lists messages, and the listing itself. */
final class Browsing {
  private static final int PAGE = 100;

  @Option(names = "--search", paramLabel = "TEXT", description = "Only those that hold this.")
  private @Nullable String search;

  @Option(names = "--after", paramLabel = "ID", description = "Go on from an earlier page.")
  private @Nullable String after;

  @Option(
      names = "--limit",
      paramLabel = "N",
      defaultValue = "20",
      description = "How many (default: ${DEFAULT-VALUE}).")
  private int limit;

  void print(ApiCommand command, ApiPath path) {
    if (limit < 1) {
      throw new CommandFailure(CommandFailure.Kind.USAGE, "--limit must be at least 1");
    }
    ApiPath messages =
        path.with("search", search)
            .with("truncate", command.json ? null : MessageColumns.SHOWN_BODY_BYTES);
    ArrayNode items = Json.array();
    String next = after;
    do {
      int wanted = Math.min(PAGE, limit - items.size());
      JsonNode page = command.api().get(messages.with("after", next).with("limit", wanted));
      page.path("items").forEach(items::add);
      next = page.path("next").textValue();
    } while (next != null && items.size() < limit);
    command.print(
        Json.object().put("next", next).set("items", items),
        () -> Terminal.table(items, MessageColumns.of(items)));
    if (next != null && !command.json) {
      Terminal.note("For the next page, add --after " + next);
    }
  }
}
