package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.report.ConnectionReport;
import dev.warren.broker.report.ConnectionReport.ChannelReport;
import dev.warren.broker.report.ConnectionReport.ConsumerReport;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.topology.Queue;
import dev.warren.management.http.Json;
import dev.warren.queues.definition.QueueSettings;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a connection on some node, its channels and their consumers in the JSON of RabbitMQ's API.
 */
record ConnectionJson(String node, ConnectionReport report) {
  static List<ConnectionJson> all(List<NodeReport> nodes) {
    return nodes.stream()
        .flatMap(
            node -> node.connections().stream().map(each -> new ConnectionJson(node.node(), each)))
        .toList();
  }

  String name() {
    return report.info().name();
  }

  String nameOf(ChannelReport channel) {
    return name() + " (" + channel.number() + ")";
  }

  /** How other objects refer to it. */
  ObjectNode details() {
    ConnectionInfo info = report.info();
    return Json.object()
        .put("name", name())
        .put("peer_host", info.peerHost())
        .put("peer_port", info.peerPort());
  }

  ObjectNode json() {
    ConnectionInfo info = report.info();
    ConnectionInfo.Encryption tls = info.tls();
    ObjectNode json =
        owned(details())
            .put("type", "network")
            .put("protocol", info.protocol())
            .put("host", info.host())
            .put("port", info.port())
            .put("state", info.state())
            .put("connected_at", report.connectedAtMs())
            .put("auth_mechanism", info.mechanism())
            .put("frame_max", info.frameMax())
            .put("channel_max", info.channelMax())
            .put("timeout", info.heartbeatSeconds())
            .put("channels", report.channels().size())
            .put("ssl", tls != null)
            .put("ssl_protocol", tls == null ? null : tls.protocol().toLowerCase(Locale.ROOT))
            .put("ssl_cipher", tls == null ? null : tls.cipher())
            .put("peer_cert_subject", tls == null ? null : tls.subject())
            .put("peer_cert_issuer", tls == null ? null : tls.issuer())
            .put("peer_cert_validity", tls == null ? null : tls.validity());
    if (info.speaksAmqp10()) {
      json.put("channels", report.sessions().size())
          .put("container_id", info.clientProperties().text("container_id"));
    }
    json.set("client_properties", TableJson.write(info.clientProperties()));
    String given = info.clientProperties().text("connection_name");
    if (given != null) {
      json.put("user_provided_name", given);
    }
    Stats.put(json, Stats.BYTES, report.throughput());
    return json;
  }

  private ObjectNode owned(ObjectNode json) {
    return json.put("node", node)
        .put("user", report.user())
        .put("user_who_performed_action", report.user())
        .put("vhost", report.vhost());
  }

  ObjectNode json(ChannelReport channel) {
    ObjectNode json =
        owned(Json.object().put("name", nameOf(channel)))
            .put("number", channel.number())
            .put("state", report.info().state().equals("flow") ? "flow" : "running")
            .put("confirm", channel.confirms())
            .put("transactional", channel.transactional())
            .put("prefetch_count", channel.prefetch())
            .put("global_prefetch_count", channel.channelPrefetch())
            .put("consumer_count", channel.consumers().size())
            .put("messages_unacknowledged", channel.unacked())
            .put("messages_unconfirmed", channel.unconfirmed())
            .put("messages_uncommitted", channel.uncommitted())
            .put("acks_uncommitted", channel.acksUncommitted());
    json.set("connection_details", details());
    Stats.putMessageStats(json, Stats.OF_CHANNEL, channel.throughput());
    return json;
  }

  /** Returns the consumers whose queue the function finds. */
  Stream<ObjectNode> consumers(LongFunction<@Nullable Queue> queues) {
    return report.channels().stream().flatMap(channel -> consumers(channel, queues));
  }

  Stream<ObjectNode> consumers(ChannelReport channel, LongFunction<@Nullable Queue> queues) {
    return channel.consumers().stream()
        .flatMap(
            consumer ->
                Stream.ofNullable(queues.apply(consumer.queueId()))
                    .map(queue -> json(channel, consumer, queue)));
  }

  private ObjectNode json(ChannelReport channel, ConsumerReport consumer, Queue queue) {
    String turn = consumer.active() ? "single_active" : "waiting";
    ObjectNode json =
        Json.object()
            .put("consumer_tag", consumer.tag())
            .put("ack_required", !consumer.noAck())
            .put("exclusive", consumer.exclusive())
            .put("prefetch_count", consumer.prefetch())
            .put("active", consumer.active())
            .put("activity_status", queue.settings().singleActiveConsumer() ? turn : "up");
    json.put(
        "consumer_timeout",
        consumer.timeoutMs() == QueueSettings.UNLIMITED ? 0 : consumer.timeoutMs());
    json.set("arguments", TableJson.write(consumer.arguments()));
    json.putObject("queue").put("name", queue.name()).put("vhost", report.vhost());
    return json.set(
        "channel_details",
        details()
            .put("name", nameOf(channel))
            .put("connection_name", name())
            .put("number", channel.number())
            .put("node", node)
            .put("user", report.user()));
  }
}
