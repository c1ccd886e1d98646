package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Watches the old broker's links that subscribe to an exchange. Deleting one also deletes its queue
 * at the source, so it must first have passed on all that came before its successor began.
 */
final class SourceBacklogs {
  private final OldBroker old;
  private final long beganNs = System.nanoTime();
  private final Map<Name, LinkLag> lags = new HashMap<>();

  // The successors get all that comes later, so it is enough to have seen each of these once.
  private final Set<Name> caughtUp = new HashSet<>();
  private final Set<Name> emptied = new HashSet<>();

  SourceBacklogs(OldBroker old) {
    this.old = old;
  }

  /** Looks again, and describes what may still have a backlog. */
  List<String> remaining(List<Successor> successors) {
    List<Successor> subscribers = successors.stream().filter(link -> !link.readsQueue()).toList();
    List<String> remaining = new ArrayList<>();
    if (subscribers.stream().anyMatch(link -> !link.subscribesElsewhere())) {
      remaining.addAll(ownQueues());
    }
    List<Successor> open =
        subscribers.stream()
            .filter(link -> link.subscribesElsewhere() && !caughtUp.contains(link.name()))
            .toList();
    if (!open.isEmpty()) {
      List<JsonNode> shovels = old.optional("shovels").toList();
      List<JsonNode> federation = old.optional("federation-links").toList();
      for (Successor link : open) {
        JsonNode twin =
            first((link.isShovel() ? shovels : federation).stream().filter(link::succeeds));
        JsonNode count = passedOn(link, twin);
        if (link.isShovel() && twin.path("state").asText().equals("terminated")) {
          // Its queue has ended with its connection.
          caughtUp.add(link.name());
        } else if (!count.isNumber()) {
          remaining.add(link.name() + " (RabbitMQ shows no count for it)");
        } else if (lags.computeIfAbsent(link.name(), name -> new LinkLag())
                .hasCaughtUp(elapsedMs(), count.asLong(), link.taken())
            && !isHeldUp(twin)) {
          caughtUp.add(link.name());
        } else {
          remaining.add(link.name().toString());
        }
      }
    }
    return remaining;
  }

  /** Without clients, the exclusive queues are those of the shovels that read an exchange there. */
  private List<String> ownQueues() {
    boolean current = elapsedMs() >= LinkLag.SETTLED_MS;
    List<String> remaining = new ArrayList<>();
    for (OldQueue queue : old.queues()) {
      if (current && queue.messages() == 0) {
        emptied.add(queue.name());
      } else if (queue.isExclusive() && !emptied.contains(queue.name())) {
        remaining.add("queue %s (%s)".formatted(queue, Name.count(queue.messages(), "message")));
      }
    }
    return remaining;
  }

  /** RabbitMQ 3 counts a shovel's messages only on its channel, if that is at the broker itself. */
  private JsonNode passedOn(Successor link, JsonNode twin) {
    if (twin.has("forwarded")) {
      return twin.path("forwarded");
    }
    JsonNode channel = link.isShovel() ? channelOf(link.name()) : twin.path("local_channel");
    // A channel that has published nothing has its other statistics, but no such count.
    return channel.has("messages_unconfirmed") && !channel.has("message_stats")
        ? IntNode.valueOf(0)
        : channel.at("/message_stats/publish");
  }

  private JsonNode channelOf(Name shovel) {
    List<JsonNode> connections =
        old.list("connections").stream()
            .filter(each -> Name.of(each).vhost().equals(shovel.vhost()))
            .filter(each -> OldBroker.nameOf(each).equals("Shovel " + shovel.name()))
            .map(each -> each.path("name"))
            .toList();
    return first(
        old.optional("channels")
            .filter(each -> connections.contains(each.at("/connection_details/name"))));
  }

  private static boolean isHeldUp(JsonNode twin) {
    return twin.path("blocked_status").asText().equals("blocked")
        || !twin.path("status").asText("running").equals("running");
  }

  private static JsonNode first(Stream<JsonNode> rows) {
    return rows.findFirst().orElse(MissingNode.getInstance());
  }

  private long elapsedMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNs);
  }
}
