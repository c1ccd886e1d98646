package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;
import static dev.warren.cli.terminal.Column.time;

import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "connections", description = "List connections, channels and consumers; close one.")
public final class ConnectionsCommand extends VhostCommand implements Runnable {
  @Override
  @Command(name = "list", description = "List connections.")
  public void run() {
    list(
        within("connections"),
        text("NAME", "name"),
        text("CLIENT", "client_properties/connection_name"),
        text("USER", "user"),
        text("VHOST", "vhost"),
        text("NODE", "node"),
        text("STATE", "state"),
        text("PROTOCOL", "protocol"),
        text("TLS", "ssl_protocol"),
        number("CHANNELS", "channels"),
        time("SINCE", "connected_at"));
  }

  @Command(name = "channels", description = "List channels.")
  void channels() {
    list(
        within("channels"),
        text("NAME", "name"),
        text("USER", "user"),
        text("VHOST", "vhost"),
        number("CONSUMERS", "consumer_count"),
        number("PREFETCH", "prefetch_count"),
        number("UNACKED", "messages_unacknowledged"),
        number("UNCONFIRMED", "messages_unconfirmed"));
  }

  @Command(name = "consumers", description = "List consumers.")
  void consumers() {
    list(
        ApiPath.of("consumers", chosenVhost),
        text("VHOST", "queue/vhost"),
        text("QUEUE", "queue/name"),
        text("TAG", "consumer_tag"),
        text("CHANNEL", "channel_details/name"),
        text("ACKS", "ack_required"),
        number("PREFETCH", "prefetch_count"),
        text("ACTIVE", "active"));
  }

  @Command(name = "close", description = "Close a connection.")
  void close(
      @Parameters(paramLabel = "NAME", description = "As listed, in quotes.") String name,
      @Option(
              names = "--reason",
              paramLabel = "TEXT",
              defaultValue = "Closed by an operator",
              description = "What the client is told.")
          String reason) {
    if (!api().closeConnection(name, reason)) {
      throw new CommandFailure(CommandFailure.Kind.NOT_FOUND, "no connection '" + name + "'");
    }
    done("Closed connection '" + name + "'");
  }
}
