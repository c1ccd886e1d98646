package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "contracts", description = "Hold an exchange's messages to a JSON Schema.")
public final class ContractsCommand extends VhostCommand implements Runnable {
  private static final int MAX_FILE_BYTES = 1 << 20;
  private static final int MAX_EXAMPLES = 20;
  private static final String FORCE = "Even if it could refuse messages that were allowed.";

  @Command(name = "list", description = "List contracts, with their counts and last violations.")
  @Override
  public void run() {
    JsonNode contracts = api().get(ApiPath.of("contracts", chosenVhost));
    table(
        contracts,
        text("VHOST", "vhost"),
        text("NAME", "name"),
        number("VERSION", "version"),
        text("EXCHANGE", "exchange"),
        text("KEY", "routing_key"),
        Column.of("MODE", row -> hasExchange(row) ? row.path("mode").asText() : "no exchange"),
        number("CHECKED", "checked"),
        number("VIOLATIONS", "violations"),
        time("LAST", "last_violation/timestamp"),
        text("FIELD", "last_violation/path"),
        text("REASON", "last_violation/reason"));
    contracts.forEach(ContractsCommand::warnAbout);
  }

  private static boolean hasExchange(JsonNode contract) {
    return contract.path("exchange_exists").asBoolean();
  }

  private static void warnAbout(JsonNode contract) {
    String subject = "Contract '" + contract.path("name").asText() + "'";
    if (!hasExchange(contract)) {
      Terminal.note(
          "%s checks nothing until the exchange '%s' is declared"
              .formatted(subject, contract.path("exchange").asText()));
    }
    if (contract.hasNonNull("schema_warning")) {
      Terminal.note(
          subject + " checks less than it says: " + contract.path("schema_warning").asText());
    }
  }

  @Command(name = "set", description = "Add or replace a contract.")
  void set(
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "EXCHANGE") String exchange,
      @Parameters(paramLabel = "SCHEMA", description = "A file, or - for standard input.")
          String file,
      @Option(
              names = "--routing-key",
              paramLabel = "PATTERN",
              defaultValue = "#",
              description = "A topic pattern. Without it, all keys.")
          String routingKey,
      @Option(names = "--report-only", description = "Count violations, and let them pass.")
          boolean reportOnly,
      @Option(names = "--force", description = FORCE) boolean force)
      throws IOException {
    JsonNode value =
        Json.object()
            .put("exchange", exchange)
            .put("routing-key", routingKey)
            .put("mode", reportOnly ? "report-only" : "enforce")
            .set("schema", Json.parse("the schema", read(file)));
    api().put(parameter(name), Json.object().put("force", force).set("value", value));
    done("Set " + describe("contract", name));
    api().find(ApiPath.of("contracts", vhost(), name)).ifPresent(ContractsCommand::warnAbout);
  }

  @Command(name = "history", description = "List a contract's versions. --json adds their schemas.")
  void history(@Parameters(paramLabel = "NAME") String name) {
    list(
        ApiPath.of("contracts", vhost(), name, "versions"),
        number("VERSION", "version"),
        time("SET", "timestamp"),
        text("BY", "user"),
        text("EXCHANGE", "exchange"),
        text("KEY", "routing_key"),
        text("MODE", "mode"),
        text("FORCED", "breaking"));
  }

  @Command(name = "rollback", description = "Set an earlier version of a contract again.")
  void rollBack(
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(
              paramLabel = "VERSION",
              arity = "0..1",
              description = "Default: the one before the present.")
          @Nullable Long version,
      @Option(names = "--force", description = FORCE) boolean force) {
    JsonNode answer =
        api()
            .post(
                ApiPath.of("contracts", vhost(), name, "rollback"),
                Json.object().put("version", version).put("force", force));
    done(
        "Version %s of %s is now in force, as version %s"
            .formatted(
                answer.path("restored"), describe("contract", name), answer.path("version")));
  }

  @Command(
      name = "try",
      description = "Try a contract, or a new schema for it, on a stream's records.")
  int tryOn(
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "STREAM") String stream,
      @Parameters(
              paramLabel = "SCHEMA",
              arity = "0..1",
              description = "A file, or - for standard input.")
          @Nullable String file,
      @Option(
              names = "--routing-key",
              paramLabel = "PATTERN",
              description = "With a SCHEMA: the records to try. Default: the contract's.")
          @Nullable String routingKey)
      throws IOException {
    ObjectNode request = Json.object().put("stream", stream);
    if (file != null) {
      JsonNode present = api().find(ApiPath.of("contracts", vhost(), name)).orElseGet(Json::object);
      request
          .putObject("value")
          .put("exchange", present.path("exchange").asText(""))
          .put(
              "routing-key",
              routingKey == null ? present.path("routing_key").asText("#") : routingKey)
          .set("schema", Json.parse("the schema", read(file)));
    }
    JsonNode sum = trial(ApiPath.of("contracts", vhost(), name, "trial"), request);
    print(
        sum,
        () -> {
          sum.path("breaking")
              .forEach(change -> Terminal.say("Breaking change: " + change.asText()));
          if (!sum.path("first").isEmpty()) {
            Terminal.table(
                sum.path("first"),
                List.of(
                    number("OFFSET", "offset"), text("FIELD", "path"), text("REASON", "reason")));
          }
          Terminal.say(
              "Checked %s of %s records. Violations: %s"
                  .formatted(sum.path("checked"), sum.path("records"), sum.path("violations")));
        });
    return sum.path("violations").asLong() == 0 ? 0 : 1;
  }

  /** Repeats the request until the stream's end, and adds up the answers. */
  private JsonNode trial(ApiPath path, ObjectNode request) {
    ObjectNode sum = Json.object();
    ArrayNode examples = sum.putArray("first");
    JsonNode part;
    do {
      part = api().post(path, request);
      for (String count : List.of("records", "checked", "violations")) {
        sum.put(count, sum.path(count).asLong() + part.path(count).asLong());
      }
      part.path("first").valueStream().limit(MAX_EXAMPLES - examples.size()).forEach(examples::add);
      request.put("from", part.path("next").asLong()).put("until", part.path("until").asLong());
    } while (part.hasNonNull("next"));
    return sum.set("breaking", part.path("breaking"));
  }

  @Command(
      name = "sites",
      description = "List where the contracts of mesh peers differ from this site's.")
  int sites() {
    ArrayNode rows = JsonNodeFactory.instance.arrayNode();
    for (JsonNode peer : api().get(ApiPath.of("mesh")).path("peers")) {
      if (chosenVhost != null && !chosenVhost.equals(peer.path("vhost").asText())) {
        continue;
      } else if (!peer.hasNonNull("node")) {
        Terminal.note(
            "Site '"
                + peer.path("name").asText()
                + "' is not connected, so its contracts are not known");
      }
      for (JsonNode difference : peer.path("contract_differences")) {
        rows.addObject()
            .put("vhost", peer.path("vhost").asText())
            .put("site", peer.path("name").asText())
            .setAll((ObjectNode) difference);
      }
    }
    table(
        rows,
        text("VHOST", "vhost"),
        text("SITE", "site"),
        text("DIFFERENCE", "difference"),
        Column.of("HERE", row -> summary(row.path("here"))),
        Column.of("THERE", row -> summary(row.path("there"))));
    return rows.isEmpty() ? 0 : 1;
  }

  private static String summary(JsonNode contract) {
    return contract.isNull()
        ? ""
        : "%s v%s on %s %s, %s"
            .formatted(
                Stream.of("name", "version", "exchange", "routing_key", "mode")
                    .map(key -> contract.path(key).asText())
                    .toArray());
  }

  @Command(name = "clear", description = "Remove a contract.")
  void clear(@Parameters(paramLabel = "NAME") String name) {
    api().delete(parameter(name));
    done("Cleared " + describe("contract", name));
  }

  @Command(name = "check", description = "Try a body against a contract, without publishing it.")
  int check(
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "BODY", description = "A file, or - for standard input.")
          String file)
      throws IOException {
    JsonNode answer =
        api()
            .post(
                ApiPath.of("contracts", vhost(), name, "check"),
                Json.object().put("payload", read(file)));
    boolean valid = answer.path("valid").asBoolean();
    String verdict =
        valid
            ? "It keeps " + describe("contract", name)
            : "It breaks %s at %s: %s"
                .formatted(
                    describe("contract", name),
                    answer.path("path").asText(),
                    answer.path("reason").asText());
    print(answer, () -> Terminal.say(verdict));
    return valid ? 0 : 1;
  }

  private ApiPath parameter(String name) {
    return ApiPath.of("parameters", "contract", vhost(), name);
  }

  private static String read(String file) throws IOException {
    try (InputStream in = file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new CommandFailure(CommandFailure.Kind.REFUSED, file + " is larger than 1 MiB");
      }
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new CommandFailure(CommandFailure.Kind.REFUSED, file + " is not UTF-8");
    }
  }
}
