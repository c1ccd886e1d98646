package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "audit",
    description = "List who changed what, or logins, refusals or reads, newest first.")
public final class AuditCommand extends ApiCommand implements Runnable {
  private static final int MAX_PAGE_SIZE = 500;

  enum Kind {
    CHANGES,
    LOGINS,
    REFUSALS,
    READS
  }

  @Parameters(
      arity = "0..1",
      paramLabel = "KIND",
      description = "changes (default), logins, refusals or reads.")
  private Kind kind = Kind.CHANGES;

  @Option(names = "--limit", paramLabel = "N", description = "How many entries (default: 50).")
  private int limit = 50;

  @Override
  public void run() {
    if (limit < 1) {
      throw new CommandFailure(CommandFailure.Kind.USAGE, "--limit must be at least 1");
    }
    ApiPath log =
        kind == Kind.CHANGES
            ? ApiPath.of("audit")
            : ApiPath.of("audit", kind.name().toLowerCase(Locale.ROOT));
    ApiPath audit = log.with("page_size", Math.min(limit, MAX_PAGE_SIZE));
    ArrayNode entries = Json.array();
    for (int number = 1, pages = 1; number <= pages && entries.size() < limit; number++) {
      JsonNode page = api().get(audit.with("page", number));
      page.path("items").valueStream().limit(limit - entries.size()).forEach(entries::add);
      pages = page.path("page_count").asInt();
    }
    table(
        entries,
        time("TIME", "time"),
        text("USER", "user"),
        text("FROM", "address"),
        text("NODE", "node"),
        text("ACTION", "action"),
        kind == Kind.CHANGES ? text("OUTCOME", "outcome") : text("COUNT", "count"),
        text("VHOST", "vhost"),
        text("TARGET", "target"));
  }
}
