package dev.warren.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.SecretJson;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "standby", description = "Show the standby site, promote it, or switch over to it.")
public final class StandbyCommand extends ApiCommand implements Runnable {
  private static final List<Column> STANDBYS =
      List.of(
          Column.text("STANDBY", "name"),
          Column.text("STATE", "state"),
          Column.number("LAG (MS)", "lag_ms"),
          Column.text("ERROR", "error"));

  @Override
  @Command(
      name = "status",
      description = "Show this site's role. Exits with 6 if a standby is not following.")
  public void run() {
    JsonNode status = api().get(ApiPath.of("standby"));
    JsonNode standbys = status.path("standbys");
    print(
        status,
        () -> {
          Terminal.say(roleOf(status) + (standbys.isEmpty() ? ", and has no standby" : ""));
          if (!standbys.isEmpty()) {
            Terminal.table(standbys, STANDBYS);
          }
          if (status.path("kept_queues").asLong() > 0) {
            Terminal.say("It keeps messages that the primary may lack, in queues named amq.kept.*");
          }
        });
    ClusterCommand.requireNo(
        standbys
            .valueStream()
            .filter(each -> !each.path("state").asText().equals("following"))
            .map(
                each ->
                    "standby '"
                        + each.path("name").asText()
                        + "' is "
                        + each.path("state").asText())
            .toList());
  }

  @Command(name = "promote", description = "Make this standby the primary, when that is lost.")
  void promote(
      @Option(names = "--force", description = "Even if its first copy is not whole.")
          boolean force) {
    api().post(ApiPath.of("standby", "promote").with("force", force), Json.object());
    done("This site is the primary");
  }

  @Command(
      name = "switchover",
      description = "Swap the roles of the primary and its standby, with nothing lost. Ask either.")
  void switchover() {
    done(
        "Switched over. " + roleOf(api().post(ApiPath.of("standby", "switchover"), Json.object())));
  }

  @Command(
      name = "forget",
      description = "Have the primary stop expecting a standby that is gone for good.")
  void forget(@Parameters(paramLabel = "STANDBY") String name) {
    api().delete(ApiPath.of("standby", "standbys", name));
    done("Forgot standby '" + name + "'");
  }

  @Command(
      name = "kept-definitions",
      description = "Write the definitions that only this former primary had. They hold secrets.")
  void keptDefinitions(
      @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
          @Nullable Path file,
      @Option(names = "--discard", description = "Then delete them from the broker.")
          boolean discard)
      throws IOException {
    ApiPath path = ApiPath.of("standby", "kept-definitions");
    SecretJson.write(api().get(path), file);
    if (discard) {
      api().delete(path);
    }
  }

  private static String roleOf(JsonNode status) {
    return "This site is the " + status.path("role").asText();
  }
}
