package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Watches the old broker's links that subscribe to an exchange elsewhere. Deleting one also deletes
 * its queue there, so it must first have passed on all that came before its successor began.
 */
final class SourceBacklogs {
  private final OldBroker old;
  private final List<SourceBroker> sources;

  /** The successors get all that comes later, so a link that has caught up once leaves the list. */
  private final List<Backlog> open = new ArrayList<>();

  SourceBacklogs(OldBroker old, List<SourceBroker> sources, List<Successor> subscribers) {
    this.old = old;
    this.sources = sources;
    subscribers.forEach(link -> open.add(new Backlog(link)));
  }

  /** How long it may take to see that links which keep up do so. */
  Duration patience() {
    return Duration.ofMillis(open.stream().mapToLong(Backlog::patienceMs).max().orElse(0));
  }

  /** Looks again, so long after the successors began, and names what may still have a backlog. */
  List<String> remaining(long nowMs) {
    Map<String, List<JsonNode>> oldLinks = new HashMap<>();
    open.removeIf(
        each ->
            each.isGone(
                nowMs,
                oldLinks.computeIfAbsent(each.route(), route -> old.optional(route).toList())));
    return open.stream().map(Backlog::toString).toList();
  }

  private JsonNode channelOf(Name shovel) {
    List<JsonNode> connections =
        old.list("connections").stream()
            .filter(each -> each.path("protocol").asText().startsWith("Direct"))
            .filter(each -> Name.of(each).vhost().equals(shovel.vhost()))
            .filter(each -> OldBroker.nameOf(each).equals("Shovel " + shovel.name()))
            .map(each -> each.path("name"))
            .toList();
    return first(
        old.optional("channels")
            .filter(each -> connections.contains(each.at("/connection_details/name"))));
  }

  private static JsonNode first(Stream<JsonNode> rows) {
    return rows.findFirst().orElse(MissingNode.getInstance());
  }

  private record SourceQueue(SourceBroker broker, Name name) {}

  private final class Backlog {
    final Successor link;
    private final IdleLink idle;
    private final Map<SourceQueue, QueueProgress> queues = new HashMap<>();
    private final boolean counted;

    Backlog(Successor link) {
      this.link = link;
      idle = new IdleLink(link.heartbeatSeconds());
      // Another site's shovel may have the same name, and must not stand in for one that is down.
      if (Successor.runs(statusAmong(old.optional(route()).toList()))) {
        sources.stream()
            .filter(source -> source.names.include(link.sourceSite()))
            .forEach(this::findQueues);
      }
      counted = !queues.isEmpty();
    }

    private void findQueues(SourceBroker source) {
      source.queuesOf(name -> link.succeeds(name, old.clusterName())).stream()
          .filter(queue -> link.mayHaveRead(queue, BrokerNames.in(old.overview).all()))
          .forEach(queue -> queues.put(new SourceQueue(source, queue), new QueueProgress()));
    }

    String route() {
      return link.isShovel() ? "shovels" : "federation-links";
    }

    private JsonNode statusAmong(List<JsonNode> oldLinks) {
      return first(oldLinks.stream().filter(link::succeeds));
    }

    long patienceMs() {
      return counted ? 2 * OldBroker.MAX_COUNT_AGE_MS : idle.neededMs();
    }

    boolean isGone(long nowMs, List<JsonNode> oldLinks) {
      if (counted) {
        queues
            .entrySet()
            .removeIf(
                each ->
                    each.getValue().isPast(nowMs, each.getKey().broker.queue(each.getKey().name)));
        return queues.isEmpty();
      }
      JsonNode status = statusAmong(oldLinks);
      // Without rates, RabbitMQ does not count what a channel publishes.
      return !old.overview.path("rates_mode").asText().equals("none")
          && idle.isProven(
              nowMs,
              status,
              link.isShovel() ? channelOf(link.name()) : status.path("local_channel"));
    }

    @Override
    public String toString() {
      return link.name()
          + (counted
              ? " (behind at its source)"
              : " (not seen idle, and no --source-api shows its queue at %s)"
                  .formatted(link.status().at("/source/uri").asText()));
    }
  }
}
