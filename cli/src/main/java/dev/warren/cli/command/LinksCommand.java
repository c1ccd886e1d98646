package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.duration;
import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "links",
    description = "Watch and steer shovels, federation, the mesh and webhooks.")
public final class LinksCommand extends VhostCommand implements Runnable {
  /** The arguments that select one link. */
  static final class LinkSelector {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--kind",
        paramLabel = "KIND",
        description = "shovel, federation, mesh or webhook, if several links have this name.")
    @Nullable String kind;
  }

  @Override
  @Command(name = "list", description = "List the links of all nodes.")
  public void run() {
    list(
        ApiPath.of("links", chosenVhost),
        text("KIND", "kind"),
        text("VHOST", "vhost"),
        text("NAME", "name"),
        Column.of("FROM", link -> end(link.path("source"))),
        Column.of("TO", link -> end(link.path("destination"))),
        text("AUTHOR", "author"),
        text("STATE", "state"),
        new Column(
            "RATE", true, link -> String.format(Locale.ROOT, "%.1f", link.path("rate").asDouble())),
        number("BACKLOG", "backlog"),
        duration("LAG", "lag_ms"),
        text("LAST ERROR", "error"));
  }

  @Command(name = "pause", description = "Stop a link. Its messages wait at the source.")
  void pause(@Mixin LinkSelector link) {
    api().put(path(link, "pause"), Json.object());
    done("Paused link '" + link.name + "'");
  }

  @Command(name = "resume", description = "Start a paused link.")
  void resume(@Mixin LinkSelector link) {
    api().delete(path(link, "pause"));
    done("Resumed link '" + link.name + "'");
  }

  @Command(name = "restart", description = "Have a link connect anew.")
  void restart(@Mixin LinkSelector link) {
    api().post(path(link, "restart"), Json.object());
    done("Restarted link '" + link.name + "'");
  }

  @Command(name = "probe", description = "Send an event both ways over every link of the mesh.")
  void probe() {
    JsonNode findings = api().check("mesh");
    List<Column> columns =
        List.of(
            text("VHOST", "vhost"),
            text("SITE", "site"),
            number("ROUND TRIP MS", "round_trip_ms"),
            number("PARKED HERE", "parked_here"),
            number("PARKED THERE", "parked_there"),
            text("ERROR", "error"));
    print(findings, () -> Terminal.table(findings.path("links"), columns));
    if (!findings.path("status").asText().equals("ok")) {
      throw new CommandFailure(
          CommandFailure.Kind.UNHEALTHY, findings.path("reason").asText("the probe failed"));
    }
  }

  @Command(name = "remove-peer", description = "Forget a mesh peer, and what waits for it.")
  void removePeer(@Parameters(paramLabel = "SITE") String site, @Mixin Confirmation confirmation) {
    confirmation.require(
        "Remove " + describe("mesh peer", site) + " with the events that wait for it?");
    api().delete(ApiPath.of("mesh", vhost(), site));
    done("Removed " + describe("mesh peer", site));
  }

  /** Finds the link's path. Its name is enough if no other link has it. */
  private ApiPath path(LinkSelector selector, String action) {
    JsonNode named =
        Json.filter(
            api().get(ApiPath.of("links", chosenVhost)),
            link ->
                link.path("name").asText().equals(selector.name)
                    && (selector.kind == null || link.path("kind").asText().equals(selector.kind)));
    if (named.isEmpty()) {
      throw new CommandFailure(
          CommandFailure.Kind.NOT_FOUND, "no link is called '" + selector.name + "'");
    } else if (named.size() > 1) {
      throw new CommandFailure(
          CommandFailure.Kind.USAGE,
          "several links are called '" + selector.name + "'; choose with --vhost and --kind");
    }
    JsonNode link = named.get(0);
    return ApiPath.of(
        "links", link.path("vhost").asText(), link.path("kind").asText(), selector.name, action);
  }

  private static String end(JsonNode end) {
    String site = end.path("site").asText("");
    String place = site.isEmpty() ? end.path("uri").asText("") : site;
    String exchange = end.path("exchange").asText("");
    return (place + " " + (exchange.isEmpty() ? end.path("queue").asText("") : exchange)).strip();
  }
}
