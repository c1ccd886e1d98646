package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.definitions.TableJson;
import dev.warren.broker.insight.ConnectionReport;
import dev.warren.broker.insight.ConnectionReport.ChannelReport;
import dev.warren.broker.insight.ConnectionReport.ConsumerReport;
import dev.warren.broker.insight.Endpoint;
import dev.warren.broker.insight.NodeReport;
import dev.warren.broker.policy.QueueSettings;
import dev.warren.broker.topology.Queue;
import dev.warren.management.http.Json;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection on some node. It writes itself, its channels and their consumers as RabbitMQ does.
 */
record Client(String node, ConnectionReport report) {
  static List<Client> all(List<NodeReport> nodes) {
    return nodes.stream()
        .flatMap(node -> node.connections().stream().map(each -> new Client(node.node(), each)))
        .toList();
  }

  String name() {
    return report.endpoint().name();
  }

  String nameOf(ChannelReport channel) {
    return name() + " (" + channel.number() + ")";
  }

  /** How other objects refer to it. */
  ObjectNode details() {
    Endpoint endpoint = report.endpoint();
    return Json.object()
        .put("name", name())
        .put("peer_host", endpoint.peerHost())
        .put("peer_port", endpoint.peerPort());
  }

  ObjectNode json() {
    Endpoint endpoint = report.endpoint();
    Endpoint.Encryption tls = endpoint.tls();
    ObjectNode json =
        owned(details())
            .put("type", "network")
            .put("protocol", endpoint.protocol())
            .put("host", endpoint.host())
            .put("port", endpoint.port())
            .put("state", endpoint.state())
            .put("connected_at", report.connectedAtMs())
            .put("auth_mechanism", endpoint.mechanism())
            .put("frame_max", endpoint.frameMax())
            .put("channel_max", endpoint.channelMax())
            .put("timeout", endpoint.heartbeatSeconds())
            .put("channels", report.channels().size())
            .put("ssl", tls != null)
            .put("ssl_protocol", tls == null ? null : tls.protocol().toLowerCase(Locale.ROOT))
            .put("ssl_cipher", tls == null ? null : tls.cipher())
            .put("peer_cert_subject", tls == null ? null : tls.subject())
            .put("peer_cert_issuer", tls == null ? null : tls.issuer())
            .put("peer_cert_validity", tls == null ? null : tls.validity());
    json.set("client_properties", TableJson.write(endpoint.clientProperties()));
    String given = endpoint.clientProperties().text("connection_name");
    if (given != null) {
      json.put("user_provided_name", given);
    }
    Figures.put(json, Figures.BYTES, report.flow());
    return json;
  }

  private ObjectNode owned(ObjectNode json) {
    return json.put("node", node).put("user", report.user()).put("vhost", report.vhost());
  }

  ObjectNode json(ChannelReport channel) {
    ObjectNode json =
        owned(Json.object().put("name", nameOf(channel)))
            .put("number", channel.number())
            .put("state", report.endpoint().state().equals("flow") ? "flow" : "running")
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
    Figures.putMessageStats(json, Figures.OF_CHANNEL, channel.flow());
    return json;
  }

  /** Those whose queue the function finds. */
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
    if (consumer.timeoutMs() != QueueSettings.UNLIMITED) {
      json.put("consumer_timeout", consumer.timeoutMs());
    }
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
