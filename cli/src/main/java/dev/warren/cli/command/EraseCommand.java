package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Prompts;
import dev.warren.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    description = "Erase every message with one header's value, from all queues, files and sites.")
public final class EraseCommand extends VhostCommand implements Runnable {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  @Parameters(paramLabel = "KEY", arity = "0..1", description = "The header's value.")
  private @Nullable String key;

  @Option(names = "--header", paramLabel = "NAME", description = "The header; id by default.")
  private String header = "id";

  @Option(names = "--dry-run", description = "Only count the messages.")
  private boolean dryRun;

  @Option(names = "--receipt", paramLabel = "ID", description = "Show an erasure's receipt.")
  private @Nullable String receiptId;

  @Option(names = "--list", description = "List the erasures, newest first.")
  private boolean listing;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long to wait for it to finish; 60 by default. With 0, only start it.")
  private long waitSeconds = 60;

  @Mixin private final Confirmation confirmation = new Confirmation();

  @Override
  public void run() {
    if ((key == null ? 0 : 1) + (receiptId == null ? 0 : 1) + (listing ? 1 : 0) != 1) {
      throw new CommandFailure(CommandFailure.Kind.USAGE, "give one of KEY, --receipt and --list");
    } else if (listing) {
      list(
          ApiPath.of("erasures", chosenVhost),
          text("ID", "id"),
          time("BEGUN", "cutoff"),
          text("VHOST", "vhost"),
          text("HEADER", "header"),
          text("USER", "user"),
          text("FROM SITE", "origin"),
          text("STATE", "state"),
          number("MESSAGES", "messages"));
    } else if (receiptId != null) {
      show(api().get(ApiPath.of("erasures", vhost(), receiptId)));
    } else if (dryRun) {
      show(post(true));
    } else {
      erase();
    }
  }

  private JsonNode post(boolean onlyCount) {
    return api()
        .post(
            ApiPath.of("erasures", vhost()),
            Json.object().put("header", header).put("key", key).put("dry_run", onlyCount));
  }

  private void erase() {
    if (Prompts.isAtTerminal() && !confirmation.given && !json) {
      show(post(true));
    }
    confirmation.require(
        "Erase every message whose header '%s' is '%s' from vhost '%s', at every site?"
            .formatted(header, key, vhost()));
    JsonNode receipt = post(false);
    String id = receipt.path("id").asText();
    long begunNanos = System.nanoTime();
    while (!isDone(receipt)
        && TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - begunNanos) < waitSeconds) {
      LockSupport.parkNanos(POLL_NANOS);
      receipt = api().get(ApiPath.of("erasures", vhost(), id));
    }
    show(receipt);
    if (!isDone(receipt) && waitSeconds > 0) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED,
          "the erasure has not finished, and goes on: see 'warren erase --receipt " + id + "'");
    } else if (receipt
        .path("sites")
        .valueStream()
        .anyMatch(site -> site.path("state").asText().equals("refused"))) {
      throw new CommandFailure(
          CommandFailure.Kind.REFUSED,
          "a site has refused, since it lacks mesh.accept_erasures = true");
    }
  }

  private static boolean isDone(JsonNode receipt) {
    return receipt.path("state").asText().equals("done");
  }

  private void show(JsonNode receipt) {
    print(
        receipt,
        () -> {
          Terminal.say(
              receipt.path("dry_run").asBoolean()
                  ? "Dry run. Messages that would be erased: " + receipt.path("messages")
                  : "Erasure %s is %s. Messages erased: %s"
                      .formatted(
                          receipt.path("id").asText(),
                          receipt.path("state").asText(),
                          receipt.path("messages")));
          Terminal.table(
              rowsOf(receipt),
              List.of(
                  text("SITE", "site"),
                  text("STATE", "state"),
                  text("QUEUE", "queue"),
                  text("KIND", "kind"),
                  number("MESSAGES", "messages")));
          for (JsonNode part : receipt.path("outstanding")) {
            Terminal.say(
                "Waiting for %s: %s"
                    .formatted(
                        part.hasNonNull("node")
                            ? "node " + part.path("node").asText()
                            : "site " + part.path("site").asText(),
                        part.path("reason").asText()));
          }
        });
  }

  private static List<JsonNode> rowsOf(JsonNode receipt) {
    List<JsonNode> rows = new ArrayList<>();
    for (JsonNode site : receipt.path("sites")) {
      if (site.path("queues").isEmpty()) {
        rows.add(site);
      }
      for (JsonNode queue : site.path("queues")) {
        rows.add(
            queue
                .<ObjectNode>deepCopy()
                .put("site", site.path("site").asText())
                .put("state", site.path("state").asText()));
      }
    }
    return rows;
  }
}
