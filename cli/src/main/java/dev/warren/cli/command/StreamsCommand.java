package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.bytes;
import static dev.warren.cli.terminal.Column.duration;
import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "streams", description = "Look into streams, replay them, and read or erase keys.")
public final class StreamsCommand extends VhostCommand implements Runnable {
  /** This exceeds the broker's own wait for its nodes, so that the answer can name the late one. */
  private static final Duration ERASURE_TIMEOUT = Duration.ofMinutes(35);

  private static final List<Column> STREAM =
      List.of(
          text("Records", "records"),
          text("First offset", "first_offset"),
          text("Next offset", "next_offset"),
          text("Retained from", "retained_from"),
          time("Oldest", "first_time"),
          time("Newest", "last_time"),
          duration("Max age", "max_age_ms"),
          bytes("Max size", "max_bytes"),
          text("Key header", "key_header"),
          Column.of(
              "Keys",
              stream -> stream.hasNonNull("key_header") ? stream.path("keys").asText() : ""));

  private static final List<Column> CONSUMERS =
      List.of(
          text("CONSUMER", "name"),
          Column.of(
              "STATE", consumer -> consumer.path("attached").asBoolean() ? "attached" : "away"),
          number("NEXT OFFSET", "next_offset"),
          number("LAG", "lag"),
          number("MISSED", "missed"),
          text("USER", "user"));

  @Override
  @Command(name = "list", description = "List streams with their size and largest lag.")
  public void run() {
    table(
        Json.filter(
            api().get(ApiPath.of("queues", chosenVhost)),
            queue -> queue.path("type").asText().equals("stream")),
        text("VHOST", "vhost"),
        text("NAME", "name"),
        text("STATE", "state"),
        number("RECORDS", "messages"),
        bytes("SIZE", "message_bytes"),
        number("CONSUMERS", "consumers"),
        number("LAG", "backlog"),
        text("KEY HEADER", "arguments/x-key-header"),
        text("POLICY", "policy"));
  }

  @Command(name = "show", description = "Show offsets, retention, keys and named consumers.")
  void show(@Parameters(paramLabel = "STREAM") String name) {
    JsonNode stream = api().get(ApiPath.of("queues", vhost(), name, "stream"));
    print(
        stream,
        () -> {
          Terminal.details(stream, STREAM);
          if (!stream.path("consumers").isEmpty()) {
            Terminal.say("");
            Terminal.table(stream.path("consumers"), CONSUMERS);
          }
        });
  }

  @Command(name = "key", description = "Show the newest record of a key.")
  void key(
      @Parameters(paramLabel = "STREAM") String name, @Parameters(paramLabel = "KEY") String key) {
    details(
        api().get(keyPath(name, key)),
        text("Key", "key"),
        text("Offset", "offset"),
        time("Published", "published_at"),
        text("Exchange", "exchange"),
        text("Routing key", "routing_key"),
        text("Properties", "properties"),
        bytes("Size", "payload_bytes"),
        text("Encoding", "payload_encoding"),
        text("Body", "payload"));
  }

  @Command(
      name = "erase",
      description = "Erase a key's records from a stream and its files. Waits up to 35 minutes.")
  void erase(
      @Parameters(paramLabel = "STREAM") String name,
      @Parameters(paramLabel = "KEY") String key,
      @Mixin Confirmation confirmation) {
    ApiPath path = keyPath(name, key);
    confirmation.require(
        "Erase every record of key '"
            + key
            + "' from "
            + describe("stream", name)
            + ", at this site only?");
    details(
        apiOptions.api(ERASURE_TIMEOUT).delete(path),
        text("Key", "key"),
        text("Records erased", "records"),
        text("Erased on", "erased_on"),
        Column.of(
            "Absent",
            answer ->
                answer.path("absent").isEmpty()
                    ? "(none)"
                    : Column.plain(answer.path("absent")) + " (each erases when it returns)"),
        text("Scope", "scope"));
  }

  @Command(name = "replay", description = "Copy a stream's records, or some, into one queue.")
  void replay(
      @Parameters(paramLabel = "STREAM") String name,
      @Parameters(paramLabel = "QUEUE") String to,
      @Mixin ReplayOptions options) {
    JobsCommand.start(
        this, ApiPath.of("queues", vhost(), name, "replay"), options.into(to), options.detach);
  }

  @Command(name = "move-consumer", description = "Set where a named consumer that is away goes on.")
  void moveConsumer(
      @Parameters(paramLabel = "STREAM") String name,
      @Parameters(paramLabel = "CONSUMER") String consumer,
      @Option(names = "--offset", paramLabel = "N", description = "The next offset that it gets.")
          @Nullable Long offset,
      @Option(
              names = "--time",
              paramLabel = "TIME",
              description = "Such as 2026-03-01T00:00:00Z, or milliseconds since 1970.")
          @Nullable String time) {
    if ((offset == null) == (time == null)) {
      throw new CommandFailure(CommandFailure.Kind.USAGE, "give one of --offset and --time");
    }
    api()
        .put(
            ApiPath.of("queues", vhost(), name, "consumers", consumer),
            ReplayOptions.putTime(Json.object().put("offset", offset), "time", time));
    done("Moved consumer '" + consumer + "' of " + describe("stream", name));
  }

  @Command(name = "reassign-consumer", description = "Give a consumer's name to another user.")
  void reassignConsumer(
      @Parameters(paramLabel = "STREAM") String name,
      @Parameters(paramLabel = "CONSUMER") String consumer,
      @Parameters(paramLabel = "USER") String user) {
    api()
        .put(
            ApiPath.of("queues", vhost(), name, "consumers", consumer),
            Json.object().put("user", user));
    done(
        "Gave consumer '"
            + consumer
            + "' of "
            + describe("stream", name)
            + " to user '"
            + user
            + "'");
  }

  @Command(
      name = "forget-consumer",
      description = "Delete the place of a named consumer that is away.")
  void forgetConsumer(
      @Parameters(paramLabel = "STREAM") String name,
      @Parameters(paramLabel = "CONSUMER") String consumer,
      @Mixin Confirmation confirmation) {
    ApiPath path = ApiPath.of("queues", vhost(), name, "consumers", consumer);
    confirmation.require(
        "Forget the place of consumer '" + consumer + "' in " + describe("stream", name) + "?");
    api().delete(path);
    done("Forgot consumer '" + consumer + "' of " + describe("stream", name));
  }

  /** Puts the key in the query, since a path cannot hold every key. */
  private ApiPath keyPath(String stream, String key) {
    return ApiPath.of("queues", vhost(), stream, "keys").with("key", key);
  }
}
