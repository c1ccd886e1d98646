package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.rate;
import static dev.warren.cli.terminal.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "exchanges", description = "List and declare exchanges, try routes, and publish.")
public final class ExchangesCommand extends VhostCommand implements Runnable {
  private static final int PERSISTENT = 2;

  @Override
  @Command(name = "list", description = "List exchanges with their rates.")
  public void run() {
    list(
        ApiPath.of("exchanges", chosenVhost),
        text("VHOST", "vhost"),
        Column.of("NAME", exchange -> apiName(exchange.path("name").asText())),
        text("TYPE", "type"),
        text("DURABLE", "durable"),
        rate("IN/S", "publish_in"),
        rate("OUT/S", "publish_out"),
        text("POLICY", "policy"));
  }

  @Command(name = "declare", description = "Make a durable exchange, unless it is there.")
  void declare(
      @Parameters(paramLabel = "EXCHANGE") String name,
      @Parameters(paramLabel = "TYPE", description = "direct, fanout, topic, headers, ...")
          String type,
      @Option(
              names = "--arguments",
              paramLabel = "JSON",
              defaultValue = "{}",
              description = "Such as '{\"alternate-exchange\": \"lost\"}'.")
          String arguments) {
    ObjectNode exchange = Json.object().put("type", type).put("durable", true);
    exchange.set("arguments", Json.parseObject("--arguments", arguments));
    api().put(ApiPath.of("exchanges", vhost(), name), exchange);
    done("Declared " + describe("exchange", name));
  }

  @Command(name = "delete", description = "Delete an exchange with its bindings.")
  void delete(@Parameters(paramLabel = "EXCHANGE") String name, @Mixin Confirmation confirmation) {
    confirmation.require("Delete " + describe("exchange", name) + " with its bindings?");
    api().delete(ApiPath.of("exchanges", vhost(), name));
    done("Deleted " + describe("exchange", name));
  }

  @Command(name = "route", description = "Show where a message would go, without sending one.")
  void route(@Mixin RoutingArguments routing) {
    ObjectNode question = Json.object().put("routing_key", routing.key);
    question.set("headers", routing.headers());
    details(
        api().post(ApiPath.of("exchanges", vhost(), apiName(routing.exchange), "route"), question),
        Column.of(
            "Queues",
            to -> to.path("queues").isEmpty() ? "(none)" : Column.plain(to.path("queues"))),
        text("Exchanges", "exchanges"));
  }

  @Command(name = "publish", description = "Publish standard input as one persistent message.")
  void publish(@Mixin RoutingArguments routing) throws IOException {
    ObjectNode message = Json.object().put("routing_key", routing.key);
    message
        .putObject("properties")
        .put("delivery_mode", PERSISTENT)
        .set("headers", routing.headers());
    message.put("payload", System.in.readAllBytes()).put("payload_encoding", "base64");
    JsonNode answer =
        api().post(ApiPath.of("exchanges", vhost(), apiName(routing.exchange), "publish"), message);
    if (!answer.path("routed").asBoolean()) {
      throw new CommandFailure(CommandFailure.Kind.REFUSED, "the message reached no queue");
    }
    done("Published");
  }

  @Command(
      name = "delayed",
      description = "Count and list the messages that wait in a delayed exchange.")
  void delayed(@Parameters(paramLabel = "EXCHANGE") String name, @Mixin Browsing browsing) {
    browsing.print(this, ApiPath.of("exchanges", vhost(), name, "messages"));
    if (!json) {
      Terminal.say(
          "Waiting in all: "
              + api()
                  .get(ApiPath.of("exchanges", vhost(), name))
                  .path("messages_delayed")
                  .asText("unknown"));
    }
  }

  @Command(name = "cancel-delayed", description = "Delete chosen messages before they are due.")
  void cancelDelayed(
      @Parameters(paramLabel = "EXCHANGE") String name,
      @Mixin Selection selection,
      @Mixin Confirmation confirmation) {
    ObjectNode job = selection.job("delete");
    confirmation.require("Delete these delayed messages of " + describe("exchange", name) + "?");
    JobsCommand.start(this, ApiPath.of("exchanges", vhost(), name, "jobs"), job, selection.detach);
  }

  /** Returns the exchange's name in the API, where the default exchange is {@code amq.default}. */
  static String apiName(String exchange) {
    return exchange.isEmpty() ? "amq.default" : exchange;
  }

  /** The arguments that a message is routed by. */
  static final class RoutingArguments {
    @Parameters(index = "0", paramLabel = "EXCHANGE", description = "Or amq.default.")
    private String exchange = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "ROUTING_KEY")
    private String key = "";

    @Option(names = "--headers", paramLabel = "JSON", description = "The message's headers.")
    private String headers = "{}";

    ObjectNode headers() {
      return Json.parseObject("--headers", headers);
    }
  }
}
