package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.bytes;
import static dev.warren.cli.terminal.Column.duration;
import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.rate;
import static dev.warren.cli.terminal.Column.text;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "queues", description = "Look into queues, pause them, and move their messages.")
public final class QueuesCommand extends VhostCommand implements Runnable {

  @Override
  @Command(name = "list", description = "List queues with their depth and consumers.")
  public void run() {
    list(
        ApiPath.of("queues", chosenVhost),
        text("VHOST", "vhost"),
        text("NAME", "name"),
        text("TYPE", "type"),
        text("STATE", "state"),
        number("READY", "messages_ready"),
        number("UNACKED", "messages_unacknowledged"),
        number("CONSUMERS", "consumers"),
        duration("OLDEST", "head_message_age_ms"),
        text("POLICY", "policy"),
        Column.of("FEATURES", QueuesCommand::features));
  }

  @Command(name = "show", description = "Show a queue's figures, settings and replicas.")
  void show(@Parameters(paramLabel = "QUEUE") String name) {
    details(
        api().get(ApiPath.of("queues", vhost(), name)),
        text("Name", "name"),
        text("Vhost", "vhost"),
        text("Type", "type"),
        text("State", "state"),
        text("Durable", "durable"),
        text("Ready", "messages_ready"),
        text("Unacknowledged", "messages_unacknowledged"),
        text("Reserved for links", "messages_reserved"),
        bytes("Size", "message_bytes"),
        duration("Oldest", "head_message_age_ms"),
        text("Consumers", "consumers"),
        rate("Published/s", "publish"),
        rate("Delivered/s", "deliver_get"),
        text("Arguments", "arguments"),
        text("Policy", "policy"),
        text("Operator policy", "operator_policy"),
        text("From policies", "effective_policy_definition"),
        Column.of(
            "Replicas",
            queue ->
                queue
                    .path("replicas")
                    .valueStream()
                    .map(QueuesCommand::replica)
                    .collect(joining(", "))));
  }

  @Command(
      name = "policy",
      description = "Show which policies a queue obeys, and which they shadow.")
  void policy(@Parameters(paramLabel = "QUEUE") String name) {
    details(
        api().get(ApiPath.of("queues", vhost(), name, "policy")),
        Column.of("Policy", answer -> answer.at("/policy/name").asText("(none)")),
        text("Operator policy", "operator_policy/name"),
        Column.of(
            "Shadowed",
            answer ->
                answer
                    .path("shadowed")
                    .valueStream()
                    .map(policy -> policy.path("name").asText())
                    .collect(joining(", "))),
        text("In effect", "effective"));
  }

  @Command(name = "browse", description = "List messages. Looking does not count as a delivery.")
  void browse(@Parameters(paramLabel = "QUEUE") String name, @Mixin Browsing browsing) {
    browsing.print(this, ApiPath.of("queues", vhost(), name, "messages"));
  }

  @Command(name = "declare", description = "Make a durable queue, unless it is there.")
  void declare(
      @Parameters(paramLabel = "QUEUE") String name,
      @Option(names = "--type", paramLabel = "TYPE", description = "classic, quorum or stream.")
          @Nullable String type,
      @Option(
              names = "--arguments",
              paramLabel = "JSON",
              defaultValue = "{}",
              description = "Such as '{\"x-max-length\": 1000}'.")
          String arguments) {
    ObjectNode table = Json.parseObject("--arguments", arguments);
    if (type != null) {
      table.put("x-queue-type", type);
    }
    api()
        .put(
            ApiPath.of("queues", vhost(), name),
            Json.object().put("durable", true).set("arguments", table));
    done("Declared " + describe("queue", name));
  }

  @Command(name = "change", description = "Change a queue's arguments. It keeps its messages.")
  void change(
      @Parameters(paramLabel = "QUEUE") String name,
      @Parameters(
              paramLabel = "JSON",
              description =
                  "The arguments to set; null removes one. Such as '{\"x-max-length\": 1000, \"x-expires\": null}'.")
          String arguments) {
    api()
        .post(
            ApiPath.of("queues", vhost(), name, "arguments"),
            Json.object().set("arguments", Json.parseObject("the arguments", arguments)));
    done("Changed " + describe("queue", name));
  }

  @Command(name = "delete", description = "Delete a queue with its messages.")
  void delete(
      @Parameters(paramLabel = "QUEUE") String name,
      @Option(names = "--if-empty", description = "Only if it has no messages.") boolean ifEmpty,
      @Option(names = "--if-unused", description = "Only if it has no consumers.") boolean ifUnused,
      @Mixin Confirmation confirmation) {
    confirmation.require("Delete " + describe("queue", name) + " with its messages?");
    api()
        .delete(
            ApiPath.of("queues", vhost(), name)
                .with("if-empty", ifEmpty)
                .with("if-unused", ifUnused));
    done("Deleted " + describe("queue", name));
  }

  @Command(name = "purge", description = "Delete all ready messages.")
  void purge(@Parameters(paramLabel = "QUEUE") String name, @Mixin Confirmation confirmation) {
    confirmation.require("Delete the ready messages of " + describe("queue", name) + "?");
    api().delete(ApiPath.of("queues", vhost(), name, "contents"));
    done("Purged " + describe("queue", name));
  }

  @Command(
      name = "release",
      description = "Give other consumers the messages kept for links that are away.")
  void release(@Parameters(paramLabel = "QUEUE") String name, @Mixin Confirmation confirmation) {
    confirmation.require(
        "Release the reserved messages of "
            + describe("queue", name)
            + "? Some may have crossed already.");
    api().delete(ApiPath.of("queues", vhost(), name, "reserved"));
    done("Released the reserved messages of " + describe("queue", name));
  }

  @Command(name = "pause", description = "Stop deliveries. Publishing goes on.")
  void pause(@Parameters(paramLabel = "QUEUE") String name) {
    api().put(ApiPath.of("queues", vhost(), name, "pause"), Json.object());
    done("Paused " + describe("queue", name));
  }

  @Command(name = "resume", description = "Let a paused queue deliver again.")
  void resume(@Parameters(paramLabel = "QUEUE") String name) {
    api().delete(ApiPath.of("queues", vhost(), name, "pause"));
    done("Resumed " + describe("queue", name));
  }

  @Command(name = "redrive", description = "Return dead letters to the queues that they died in.")
  void redrive(@Parameters(paramLabel = "QUEUE") String name, @Mixin Selection selection) {
    start(name, selection.job("redrive"), selection);
  }

  @Command(name = "move", description = "Move messages to another queue of the vhost.")
  void move(
      @Parameters(paramLabel = "FROM") String from,
      @Parameters(paramLabel = "TO") String to,
      @Mixin Selection selection) {
    start(from, selection.job("move").put("to", to), selection);
  }

  @Command(name = "copy", description = "Copy messages to another queue of the vhost.")
  void copy(
      @Parameters(paramLabel = "FROM") String from,
      @Parameters(paramLabel = "TO") String to,
      @Mixin Selection selection) {
    start(from, selection.job("copy").put("to", to), selection);
  }

  @Command(name = "discard", description = "Delete chosen messages.")
  void discard(
      @Parameters(paramLabel = "QUEUE") String name,
      @Mixin Selection selection,
      @Mixin Confirmation confirmation) {
    ObjectNode job = selection.job("delete");
    confirmation.require("Delete these messages of " + describe("queue", name) + "?");
    start(name, job, selection);
  }

  private void start(String queue, JsonNode request, Selection selection) {
    JobsCommand.start(
        this, ApiPath.of("queues", vhost(), queue, "jobs"), request, selection.detach);
  }

  private static String features(JsonNode queue) {
    List<String> features = new ArrayList<>();
    JsonNode keyHeader = queue.at("/arguments/x-key-header");
    if (keyHeader.isTextual()) {
      features.add("key " + keyHeader.asText());
    }
    if (queue
            .at("/arguments/x-dedup-window")
            .asLong(queue.at("/effective_policy_definition/dedup-window").asLong())
        > 0) {
      features.add("dedup");
    }
    return String.join(", ", features);
  }

  private static String replica(JsonNode replica) {
    String role = replica.path("leader").asBoolean() ? "leader" : "lag " + replica.path("lag");
    boolean online = replica.path("online").asBoolean();
    return replica.path("node").asText() + " (" + (online ? role : "offline") + ")";
  }
}
