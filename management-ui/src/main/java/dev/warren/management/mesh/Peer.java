package dev.warren.management.mesh;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.mesh.ParkedEvents;
import dev.warren.federation.mesh.PeerReport;
import dev.warren.federation.mesh.SiteContracts;
import dev.warren.management.http.Json;
import dev.warren.management.http.PlainErrors;
import dev.warren.queues.report.Count;
import dev.warren.queues.report.QueueReport;
import dev.warren.queues.report.Throughput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the API shows of one mesh peer, which a virtual host remembers or dials.
 *
 * @param dialling null unless this site dials it
 * @param link null unless there is a connection
 * @param subscriptions how many it has here
 */
record Peer(
    String vhost,
    String name,
    @Nullable LinkStatus dialling,
    PeerReport.@Nullable Link link,
    Throughput throughput,
    @Nullable QueueReport queue,
    int subscriptions) {

  String state() {
    if (dialling != null && dialling.state() == LinkStatus.State.STALLED) {
      return dialling.state().wireName();
    } else if (link != null) {
      return error() == null ? "running" : "blocked";
    } else if (dialling == null) {
      return "down";
    }
    return dialling.state() == LinkStatus.State.RUNNING ? "starting" : dialling.state().wireName();
  }

  /** Why events do not cross, or null. */
  @Nullable String error() {
    if (dialling != null
        && (dialling.state() == LinkStatus.State.BLOCKED
            || dialling.state() == LinkStatus.State.STALLED)) {
      return dialling.error();
    } else if (link != null) {
      return link.blockedReason();
    } else if (dialling == null) {
      return "it is not connected, and this site does not dial it";
    }
    return dialling.state() == LinkStatus.State.RETRYING ? dialling.error() : null;
  }

  List<String> sees() {
    return link == null ? List.of() : link.sees();
  }

  ParkedEvents parkedHere() {
    return link == null ? ParkedEvents.NONE : link.parkedHere();
  }

  ParkedEvents parkedThere() {
    return link == null ? ParkedEvents.NONE : link.parkedThere();
  }

  /** What is wrong although events cross. */
  List<String> parkedErrors() {
    List<String> errors = new ArrayList<>();
    if (parkedHere().count() > 0) {
      errors.add(
          "%d of its events are parked here (%s)"
              .formatted(parkedHere().count(), parkedHere().reason()));
    }
    if (parkedThere().count() > 0) {
      errors.add(
          "it has parked %d of this site's events (%s)"
              .formatted(parkedThere().count(), parkedThere().reason()));
    }
    return errors;
  }

  long backlog() {
    return queue == null ? 0 : queue.depth().messages();
  }

  ObjectNode json(long nowMs) {
    String error = error();
    Long sinceMs = dialling == null ? null : dialling.sinceMs();
    ObjectNode json =
        Json.object()
            .put("vhost", vhost)
            .put("name", name)
            .put("dialled", link == null ? dialling != null : link.dialled())
            .put("uri", dialling == null ? null : dialling.destination().uri())
            .put("node", link == null ? null : link.node())
            .put("state", state())
            .put("error", error == null ? null : PlainErrors.of(error))
            .put("since", link == null ? sinceMs : Long.valueOf(link.sinceMs()));
    json.set("sees", Json.texts(sees()));
    json.set("refused", Json.texts(link == null ? List.of() : link.refused()));
    ArrayNode differences = json.putArray("contract_differences");
    if (link != null) {
      for (SiteContracts.Difference difference : link.contracts()) {
        ObjectNode entry = differences.addObject().put("difference", difference.what());
        entry.set("here", contract(difference.here()));
        entry.set("there", contract(difference.there()));
      }
    }
    QueueReport.Oldest oldest = queue == null ? null : queue.oldest();
    json.set(
        "out",
        direction(Count.DELIVER, subscriptions, parkedThere())
            .put("backlog", backlog())
            .put("lag_ms", oldest == null ? 0 : Math.max(0, nowMs - oldest.publishedMs())));
    return json.set(
        "in", direction(Count.PUBLISH, link == null ? 0 : link.subscriptions(), parkedHere()));
  }

  private static JsonNode contract(SiteContracts.@Nullable Summary contract) {
    return contract == null
        ? NullNode.instance
        : Json.object()
            .put("name", contract.name())
            .put("version", contract.version())
            .put("exchange", contract.exchange())
            .put("routing_key", contract.routingKey())
            .put("mode", contract.mode());
  }

  private ObjectNode direction(Count count, int subscribed, ParkedEvents parked) {
    return Json.object()
        .put("forwarded", throughput.total(count))
        .put("rate", Math.round(throughput.perSecond(count) * 10) / 10.0)
        .put("subscriptions", subscribed)
        .put("parked", link == null ? null : Long.valueOf(parked.count()))
        .put("parked_reason", parked.reason());
  }
}
