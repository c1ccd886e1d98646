package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.report.SessionInfo;
import dev.warren.management.http.Json;

/** Writes a session of an AMQP 1.0 connection, with its links, in the JSON of RabbitMQ's API. */
final class SessionJson {
  private SessionJson() {}

  static ObjectNode of(SessionInfo session) {
    ObjectNode json =
        Json.object()
            .put("channel_number", session.channel())
            .put("handle_max", session.handleMax())
            .put("next_incoming_id", session.nextIncomingId())
            .put("incoming_window", session.incomingWindow())
            .put("next_outgoing_id", session.nextOutgoingId())
            .put("remote_incoming_window", session.remoteIncomingWindow())
            .put("remote_outgoing_window", session.remoteOutgoingWindow())
            .put("outgoing_unsettled_deliveries", session.outgoingUnsettled());
    json.set(
        "incoming_links",
        Json.array(session.incomingLinks().stream().map(SessionJson::of).toList()));
    return json.set(
        "outgoing_links",
        Json.array(session.outgoingLinks().stream().map(SessionJson::of).toList()));
  }

  private static ObjectNode of(SessionInfo.Incoming link) {
    return Json.object()
        .put("handle", link.handle())
        .put("link_name", link.name())
        .put("snd_settle_mode", link.settleMode())
        .put("target_address", link.address())
        .put("max_message_size", link.maxMessageSize())
        .put("delivery_count", link.deliveryCount())
        .put("credit", link.credit())
        .put("unconfirmed_messages", link.unconfirmed());
  }

  private static ObjectNode of(SessionInfo.Outgoing link) {
    ObjectNode json =
        Json.object()
            .put("handle", link.handle())
            .put("link_name", link.name())
            .put("source_address", link.address())
            .put("queue_name", link.queue())
            .put("send_settled", link.sendsSettled())
            .put("max_message_size", link.maxMessageSize())
            .put("delivery_count", link.deliveryCount())
            .put("credit", link.credit());
    if (link.maxMessageSize() == 0) {
      json.put("max_message_size", "unlimited");
    }
    ArrayNode filters = json.putArray("filter");
    for (SessionInfo.Filter filter : link.filters()) {
      filters
          .addObject()
          .put("name", filter.name())
          .put("descriptor", filter.descriptor())
          .put("value", filter.value());
    }
    return json;
  }
}
