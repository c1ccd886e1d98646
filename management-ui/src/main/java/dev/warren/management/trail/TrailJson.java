package dev.warren.management.trail;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.management.http.Json;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailDelivery;
import dev.warren.queues.trail.TrailEvent;
import java.util.HexFormat;
import java.util.List;

/** Writes a trail as the API gives it. */
final class TrailJson {
  private TrailJson() {}

  static ObjectNode write(String key, Trail trail, List<PeerTrails.Answer> sites) {
    ObjectNode json = Json.object().put("key", key);
    json.set("items", Json.array(trail.events().stream().map(TrailJson::event).toList()));
    json.put("more", trail.cutOff() != null);
    json.set("sites", Json.array(sites.stream().map(TrailJson::site).toList()));
    return json.set(
        "unanswered",
        Json.texts(
            sites.stream()
                .filter(site -> site.trail() == null)
                .map(PeerTrails.Answer::site)
                .toList()));
  }

  private static ObjectNode site(PeerTrails.Answer answer) {
    Trail trail = answer.trail();
    return Json.object()
        .put("site", answer.site())
        .put("answered", trail != null)
        .put("complete", trail != null && !trail.partial())
        .put("error", answer.error());
  }

  private static ObjectNode event(TrailEvent event) {
    ObjectNode json =
        Json.object()
            .put("id", HexFormat.of().toHexDigits(event.place().id()))
            .put("time", event.place().timeMs())
            .put("user", event.user().isEmpty() ? null : event.user())
            .put("site", event.site())
            .put("exchange", event.exchange())
            .put("routing_key", event.routingKey())
            .put("header", event.header())
            .put("message_id", event.messageId().isEmpty() ? null : event.messageId());
    json.set(
        "deliveries", Json.array(event.deliveries().stream().map(TrailJson::delivery).toList()));
    return json.set("withheld_by", Json.texts(event.withheldBy()));
  }

  private static ObjectNode delivery(TrailDelivery delivery) {
    return Json.object()
        .put("site", delivery.site())
        .put("queue", delivery.queue())
        .put("consumer", delivery.consumer())
        .put("state", delivery.state())
        .put("reason", delivery.reason())
        .put("time", delivery.timeMs())
        .put("enqueued_at", delivery.enqueuedMs())
        .put("delivered_at", delivery.deliveredMs() == 0 ? null : delivery.deliveredMs())
        .put("attempts", delivery.attempts());
  }
}
