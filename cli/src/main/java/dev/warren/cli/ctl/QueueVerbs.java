package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.util.List;

/** The rabbitmqctl commands for queues, exchanges and bindings. */
final class QueueVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("list_queues [column...]", QueueVerbs::listQueues),
          new Verb("list_exchanges [column...]", QueueVerbs::listExchanges),
          new Verb("list_bindings [column...]", QueueVerbs::listBindings),
          new Verb("purge_queue <queue>", QueueVerbs::purge),
          new Verb("delete_queue <queue>", QueueVerbs::delete));

  private QueueVerbs() {}

  private static void listQueues(Call call) {
    call.announce("Timeout: " + call.api().timeout().toSeconds() + ".0 seconds");
    call.announce("Listing queues for vhost " + call.vhost);
    call.output.rows(
        Json.filter(
            call.api().get(ApiPath.of("queues", call.vhost)), queue -> isWanted(call, queue)),
        Fields.plain(
            "name type state durable auto_delete exclusive arguments policy operator_policy"
                + " effective_policy_definition messages messages_ready messages_unacknowledged"
                + " message_bytes message_bytes_ready message_bytes_unacknowledged consumers"
                + " head_message_timestamp memory leader members online"),
        call.columns("name messages"));
  }

  private static boolean isWanted(Call call, JsonNode queue) {
    boolean down = queue.path("state").asText().equals("down");
    return (call.online == call.offline || down == call.offline)
        && (!call.local || queue.path("node").asText().equals(call.cluster().target()));
  }

  private static void listExchanges(Call call) {
    call.announce("Listing exchanges for vhost " + call.vhost);
    call.output.rows(
        call.api().get(ApiPath.of("exchanges", call.vhost)),
        Fields.plain("name type durable auto_delete internal arguments policy"),
        call.columns("name type"));
  }

  private static void listBindings(Call call) {
    call.output.inform("Listing bindings for vhost " + call.vhost + "...");
    call.output.rows(
        call.api().get(ApiPath.of("bindings", call.vhost)),
        Fields.plain("routing_key arguments")
            .renamed("source_name", "source")
            .with("source_kind", binding -> TextNode.valueOf("exchange"))
            .renamed("destination_name", "destination")
            .renamed("destination_kind", "destination_type"),
        call.columns(
            "source_name source_kind destination_name destination_kind routing_key arguments"));
  }

  private static void purge(Call call) {
    String queue = call.argument(0);
    call.announce("Purging queue '" + queue + "' in vhost '" + call.vhost + "'");
    if (!call.api().deleteIfPresent(ApiPath.of("queues", call.vhost, queue, "contents"))) {
      throw missing();
    }
  }

  private static void delete(Call call) {
    call.announce("Deleting queue '" + call.argument(0) + "' on vhost '" + call.vhost + "'");
    ApiPath queue = ApiPath.of("queues", call.vhost, call.argument(0));
    long ready =
        call.api().find(queue).orElseThrow(QueueVerbs::missing).path("messages_ready").asLong();
    call.api().delete(queue.with("if-empty", call.ifEmpty).with("if-unused", call.ifUnused));
    call.output.inform("Queue was successfully deleted with " + ready + " ready messages");
  }

  private static CtlFailure missing() {
    return new CtlFailure(CtlFailure.DATA_ERROR, "No such queue was found");
  }
}
