package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.util.List;
import java.util.function.Predicate;

/** The rabbitmqctl commands for connections, channels and consumers. */
final class ConnectionVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("list_connections [column...]", ConnectionVerbs::listConnections),
          new Verb("list_channels [column...]", ConnectionVerbs::listChannels),
          new Verb("list_consumers [column...]", ConnectionVerbs::listConsumers),
          new Verb("close_connection <pid> <explanation>", ConnectionVerbs::close),
          new Verb("close_all_connections <explanation>", ConnectionVerbs::closeAll),
          new Verb(
              "close_all_user_connections <username> <explanation>", ConnectionVerbs::closeOfUser));

  private static final String CONSUMER_COLUMNS =
      "queue_name channel_pid consumer_tag ack_required prefetch_count active arguments";

  private ConnectionVerbs() {}

  private static void listConnections(Call call) {
    call.announce("Listing connections");
    call.output.rows(
        call.api().get(ApiPath.of("connections")),
        Fields.plain(
                "name node user vhost state host port peer_host peer_port protocol auth_mechanism"
                    + " ssl ssl_protocol ssl_cipher peer_cert_subject peer_cert_issuer channels"
                    + " channel_max frame_max timeout client_properties connected_at recv_oct"
                    + " send_oct")
            .with("pid", connection -> pid(connection.path("name"))),
        call.columns("user peer_host peer_port state"));
  }

  private static void listChannels(Call call) {
    call.announce("Listing channels");
    call.output.rows(
        call.api().get(ApiPath.of("channels")),
        Fields.plain(
                "name number user vhost state transactional confirm consumer_count prefetch_count"
                    + " messages_unacknowledged messages_unconfirmed messages_uncommitted"
                    + " acks_uncommitted")
            .with("pid", channel -> pid(channel.path("name")))
            .with("connection", channel -> pid(channel.at("/connection_details/name"))),
        call.columns("pid user consumer_count messages_unacknowledged"));
  }

  private static void listConsumers(Call call) {
    call.announce("Listing consumers in vhost " + call.vhost);
    call.output.rows(
        call.api().get(ApiPath.of("consumers", call.vhost)),
        Fields.plain(CONSUMER_COLUMNS + " activity_status")
            .renamed("queue_name", "queue/name")
            .with("channel_pid", consumer -> pid(consumer.at("/channel_details/name"))),
        call.columns(CONSUMER_COLUMNS));
  }

  private static void close(Call call) {
    String wanted = call.argument(0);
    call.announce("Closing connection " + wanted + ", reason: " + call.argument(1));
    closeThose(
        call,
        connection ->
            pid(connection.path("name")).asText().equals(wanted)
                || connection.path("name").asText().equals(wanted));
  }

  private static void closeAll(Call call) {
    String where = call.global ? "" : " in vhost " + call.vhost;
    call.output.inform("Closing all connections" + where + ", reason: " + call.argument(0) + "...");
    int closed =
        closeThose(call, open -> call.global || open.path("vhost").asText().equals(call.vhost));
    call.output.inform("Closed " + closed + " connections");
  }

  private static void closeOfUser(Call call) {
    String user = call.argument(0);
    call.announce("Closing connections of user " + user + ", reason: " + call.argument(1));
    closeThose(call, connection -> connection.path("user").asText().equals(user));
  }

  /**
   * Returns how many it closed, which leaves out those that ended meanwhile. The last argument is
   * the explanation.
   */
  private static int closeThose(Call call, Predicate<JsonNode> which) {
    String explanation = call.argument(call.arguments.size() - 1);
    int closed = 0;
    for (JsonNode connection : Json.filter(call.api().get(ApiPath.of("connections")), which)) {
      closed += call.api().closeConnection(connection.path("name").asText(), explanation) ? 1 : 0;
    }
    return closed;
  }

  /** Stands in for an Erlang process id, which scripts take to be one word. */
  private static JsonNode pid(JsonNode name) {
    String word = name.asText().replace(" -> ", "-").replaceFirst(" \\((\\d+)\\)$", ".$1");
    return TextNode.valueOf("<" + word + ">");
  }
}
