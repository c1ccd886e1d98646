package dev.warren.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a job: which messages it takes, and whether to wait for it. */
final class Selection {
  @Option(names = "--all", description = "Every message.")
  private boolean all;

  @Option(
      names = "--id",
      paramLabel = "ID",
      split = ",",
      description = "These messages, as browse shows them.")
  private List<String> ids = new ArrayList<>();

  @Option(names = "--search", paramLabel = "TEXT", description = "The messages that hold this.")
  private @Nullable String search;

  @Option(names = "--detach", description = "Start the job, and do not wait for it.")
  boolean detach;

  ObjectNode job(String action) {
    // An empty search is more likely an unset variable than a wish for everything.
    if (Stream.of(all, !ids.isEmpty(), search != null).filter(given -> given).count() != 1
        || "".equals(search)) {
      throw new CommandFailure(
          CommandFailure.Kind.USAGE, "choose messages with one of --all, --id and --search");
    }
    ObjectNode job = Json.object().put("action", action);
    if (all) {
      return job.put("all", true);
    }
    return search == null
        ? job.set("ids", Json.MAPPER.valueToTree(ids))
        : job.put("search", search);
  }
}
