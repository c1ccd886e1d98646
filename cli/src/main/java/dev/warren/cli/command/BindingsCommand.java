package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "bindings", description = "List, add and delete bindings.")
public final class BindingsCommand extends VhostCommand implements Runnable {
  @Override
  @Command(name = "list", description = "List bindings.")
  public void run() {
    list(
        ApiPath.of("bindings", chosenVhost),
        text("VHOST", "vhost"),
        Column.of("SOURCE", binding -> ExchangesCommand.apiName(binding.path("source").asText())),
        text("DESTINATION", "destination"),
        text("KIND", "destination_type"),
        text("KEY", "routing_key"),
        text("ARGUMENTS", "arguments"));
  }

  @Command(name = "add", description = "Bind a queue or an exchange to an exchange.")
  void add(@Mixin Binding binding) {
    api().post(binding.path(vhost(), null), binding.properties());
    done("Bound '" + binding.destination + "' to " + describe("exchange", binding.source));
  }

  @Command(name = "delete", description = "Delete the binding with this key and these arguments.")
  void delete(@Mixin Binding binding) {
    JsonNode wanted = binding.properties();
    JsonNode found =
        api()
            .get(binding.path(vhost(), null))
            .valueStream()
            .filter(
                has ->
                    wanted.propertyStream().allMatch(p -> p.getValue().equals(has.get(p.getKey()))))
            .findFirst()
            .orElseThrow(
                () -> new CommandFailure(CommandFailure.Kind.NOT_FOUND, "no such binding"));
    api().delete(binding.path(vhost(), found.path("properties_key").asText()));
    done("Unbound '" + binding.destination + "' from " + describe("exchange", binding.source));
  }

  static final class Binding {
    @Parameters(index = "0", paramLabel = "EXCHANGE")
    private String source = "";

    @Parameters(index = "1", paramLabel = "DESTINATION")
    private String destination = "";

    @Parameters(index = "2", arity = "0..1", paramLabel = "KEY")
    private String key = "";

    @Option(names = "--to-exchange", description = "The destination is an exchange, not a queue.")
    private boolean toExchange;

    @Option(names = "--arguments", paramLabel = "JSON", description = "Such as headers to match.")
    private String arguments = "{}";

    ApiPath path(String vhost, @Nullable String propertiesKey) {
      String kind = toExchange ? "e" : "q";
      return ApiPath.of("bindings", vhost, "e", source, kind, destination, propertiesKey);
    }

    ObjectNode properties() {
      return Json.object()
          .put("routing_key", key)
          .set("arguments", Json.parseObject("--arguments", arguments));
    }
  }
}
