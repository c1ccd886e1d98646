package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import com.fasterxml.jackson.databind.JsonNode;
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
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "contracts", description = "Hold an exchange's messages to a JSON Schema.")
public final class ContractsCommand extends VhostCommand implements Runnable {
  private static final int MAX_FILE_BYTES = 1 << 20;

  @Command(name = "list", description = "List contracts, with their counts and last violations.")
  @Override
  public void run() {
    JsonNode contracts = api().get(ApiPath.of("contracts", chosenVhost));
    table(
        contracts,
        text("VHOST", "vhost"),
        text("NAME", "name"),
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
          boolean reportOnly)
      throws IOException {
    JsonNode value =
        Json.object()
            .put("exchange", exchange)
            .put("routing-key", routingKey)
            .put("mode", reportOnly ? "report-only" : "enforce")
            .set("schema", Json.parse("the schema", read(file)));
    api().put(parameter(name), Json.object().set("value", value));
    done("Set " + describe("contract", name));
    api().find(ApiPath.of("contracts", vhost(), name)).ifPresent(ContractsCommand::warnAbout);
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
