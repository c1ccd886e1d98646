package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.Upstream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks for what will behave differently after a migration, and for what would make it fail. */
final class Review {
  private final OldBroker old;
  private final Api warren;
  private final QueuePlan queues;
  private final Report report;

  Review(OldBroker old, Api warren, QueuePlan queues, Report report) {
    this.old = old;
    this.warren = warren;
    this.queues = queues;
    this.report = report;
  }

  void ofQueues(boolean finishing) {
    if (!finishing) {
      report.differ(
          "Queues that are consumed at RabbitMQ move once their consumers have come over",
          queues.carried(queue -> queue.consumed() && !queue.isStream()));
      report.differ(
          "Queues that expire or may delay messages for a retry go on working at RabbitMQ, until they have a consumer here or until --finish",
          queues.carried(queue -> !queue.consumed() && queues.awaitsConsumer(queue)));
    }
    report.differ(
        "A message's time to live starts again when it moves. That goes for any expiration property, and for",
        queues.carried(queue -> queue.has("message-ttl")));
    report.differ(
        "Length limits apply to what moves. A full queue drops its oldest messages, or with reject-publish makes the rest wait",
        queues.carried(
            queue ->
                !queue.isStream() && (queue.has("max-length") || queue.has("max-length-bytes"))));
    report.differ(
        "Delivery counts start again here",
        queues.carried(queue -> queue.setting("delivery-limit").asLong(-1) >= 0));
    if (old.version().startsWith("3.")) {
      report.differ(
          "As in RabbitMQ 4, these quorum queues will dead-letter a message after 20 failed deliveries, unless delivery-limit is -1",
          queues.carried(
              queue ->
                  queue.type().equals("quorum")
                      && queue.deadLetters()
                      && !queue.has("delivery-limit")));
    }
    report.differ(
        "Streams are copied whole, and their records get the time of the copy. Offsets count from 0 without gaps, and stored ones stay behind",
        queues.carried(OldQueue::isStream));
  }

  void ofBroker(List<JsonNode> clients) {
    report.differ(
        "Consistent-hash exchanges will send keys to other queues. If order matters, let those queues empty first",
        old.defined("exchanges").stream()
            .filter(each -> each.path("type").asText().equals("x-consistent-hash"))
            .map(Name::of)
            .toList());
    report.differ(
        "Messages that wait in a delayed exchange move once they are due",
        old.delayedExchanges().stream().map(Name::of).toList());
    report.differ(
        "These users have no password at RabbitMQ, and need one here unless they log in by certificate",
        old.defined("users").stream()
            .filter(user -> user.path("password_hash").asText("").isEmpty())
            .map(user -> user.path("name").asText())
            .toList());
    report.differ(
        "Static shovels are in RabbitMQ's files. Move them to Warren's before --finish",
        old.staticShovels());
    report.obstruct(
        "Warren speaks only AMQP, and these clients do not",
        clients.stream()
            .filter(
                client ->
                    !client.path("protocol").asText("AMQP 0-9").matches("AMQP (0-[89]|1-0).*"))
            .map(
                client ->
                    client.path("protocol").asText()
                        + " "
                        + OldBroker.describe(List.of(client)).get(0))
            .distinct()
            .toList());
    checkConnectionLimits(clients);
    checkNodes();
  }

  /** The links must not take the connections that RabbitMQ's clients need. */
  private void checkConnectionLimits(List<JsonNode> clients) {
    for (JsonNode limits : old.defined("parameters")) {
      String vhost = limits.path("vhost").asText();
      long max = limits.path("value").path("max-connections").asLong(-1);
      if (max >= 0 && limits.path("component").asText().equals("vhost-limits")) {
        long others =
            clients.stream().filter(client -> client.path("vhost").asText().equals(vhost)).count();
        checkLimit(
            "vhost '" + vhost + "'",
            max,
            others + queues.carried(queue -> queue.name().vhost().equals(vhost)).size());
      }
    }
    for (JsonNode user : old.defined("users")) {
      if (user.path("name").asText().equals(old.amqp.loginUser())) {
        checkLimit(
            "user '" + old.amqp.loginUser() + "'",
            user.path("limits").path("max-connections").asLong(-1),
            queues.carried.size());
      }
    }
  }

  /** All links may go to one node there, and run on one node here. */
  void ofSockets(int linked) {
    int needed = queues.carried.size() - linked;
    report.obstruct(
        "The move opens %d more connections, and these nodes would have few file descriptors left. Raise their limit, or move fewer queues at a time with --vhost or --exclude"
            .formatted(needed),
        Stream.concat(old.nodes(), warren.get(ApiPath.of("nodes")).valueStream())
            .filter(node -> lacks(node, "fd", needed) || lacks(node, "sockets", needed))
            .map(node -> node.path("name").asText())
            .toList());
  }

  /** Leaves half of what is free to the clients. A total of zero means that it is not known. */
  private static boolean lacks(JsonNode node, String resource, int needed) {
    long total = node.path(resource + "_total").asLong();
    return total > 0 && needed > 0 && needed > (total - node.path(resource + "_used").asLong()) / 2;
  }

  private void checkLimit(String holder, long max, long needed) {
    if (max >= 0 && needed > max) {
      report.obstacles.add(
          "RabbitMQ allows %s %d connections, and with one for each queue it needs %d"
              .formatted(holder, max, needed));
    }
  }

  private void checkNodes() {
    JsonNode nodes = warren.get(ApiPath.of("nodes"));
    if (nodes.size() > 1) {
      report.differ(
          "Durable classic queues are replicated here too",
          queues.carried(queue -> queue.type().equals("classic")));
    }
    long bytes =
        queues.carried.stream()
            .mapToLong(queue -> queue.row().path("message_bytes").asLong())
            .sum();
    long perNode = bytes * Math.min(3, nodes.size()) / Math.max(1, nodes.size());
    report.obstruct(
        "The backlog takes about %d MiB of each node's disk, and these have less to spare"
            .formatted(perNode >> 20),
        nodes
            .valueStream()
            .filter(
                node ->
                    node.hasNonNull("disk_free")
                        && node.path("disk_free").asLong() - node.path("disk_free_limit").asLong()
                            < perNode)
            .map(node -> node.path("name").asText())
            .toList());
  }

  /** Has Warren log in over AMQP, and checks that it finds the broker whose API was read. */
  void ofAmqp(List<JsonNode> earlierLinks) {
    report.obstruct(
        "These queues are being carried from another address. End that with --finish or --cancel",
        earlierLinks.stream().filter(link -> !old.isSourceOf(link)).map(Name::of).toList());
    Optional<String> open =
        queues.carried.stream()
            .map(queue -> queue.name().vhost())
            .filter(vhost -> !queues.toGrant.contains(vhost))
            .findFirst();
    if (queues.carried.isEmpty()) {
      return;
    }
    BrokerUri uri = old.amqp.inVhost(open.orElse(queues.carried.get(0).name().vhost()));
    JsonNode found =
        warren.post(ApiPath.of("migration", "probe"), Json.object().put("uri", uri.withSecrets()));
    String error = found.path("error").asText();
    String name = found.path("cluster_name").asText();
    if (!error.isEmpty() && (open.isPresent() || !error.contains(ReplyCode.NOT_ALLOWED.name()))) {
      report.obstacles.add(
          "Warren cannot log in to RabbitMQ over AMQP. --amqp gives another address or user: "
              + error);
    } else if (error.isEmpty() && !BrokerNames.in(old.overview).include(name)) {
      report.obstacles.add(
          "Warren finds '%s' at %s, and not '%s'. --amqp gives another address"
              .formatted(name, uri, old.clusterName()));
    }
  }

  void ofLinks(List<JsonNode> links, boolean finishing) {
    report.obstruct(
        "These links use a vhost of RabbitMQ that --vhost leaves out. Finish both vhosts together",
        links.stream().filter(link -> finishing && usesOtherVhost(link)).map(Name::of).toList());
    report.differ(
        "If these links read an exchange at another broker, --finish needs that broker's --source-api, or a pause in their traffic",
        links.stream().filter(Review::maySubscribeElsewhere).map(Name::of).toList());
    boolean federates =
        links.stream().anyMatch(link -> link.path("component").asText().equals(Upstream.COMPONENT));
    if (federates
        && warren.get(ApiPath.of("cluster-name")).path("name").asText().equals(old.clusterName())) {
      report.obstacles.add(
          "Both brokers are called '%s', so their federation links would share upstream queues, which RabbitMQ deletes. Give Warren another cluster_name"
              .formatted(old.clusterName()));
    }
  }

  private boolean usesOtherVhost(JsonNode link) {
    return LinkTakeover.URI_KEYS.stream()
        .flatMap(key -> LinkTakeover.uris(link.path("value").path(key)))
        .anyMatch(uri -> uri.isLocal() && !old.vhosts.contains(uri.vhost()));
  }

  private static boolean maySubscribeElsewhere(JsonNode link) {
    JsonNode value = link.path("value");
    return LinkTakeover.uris(value.path(value.has("src-exchange") ? "src-uri" : "uri"))
        .anyMatch(uri -> !uri.isLocal());
  }

  /** Finds what would be stranded if the links were removed now. */
  void ofFinish(List<JsonNode> clients) {
    report.obstruct("Clients are still connected to RabbitMQ", OldBroker.describe(clients));
    report.obstruct("Static shovels still run at RabbitMQ", old.staticShovels());
    report.obstruct(
        "A federation link of these exchanges is down at RabbitMQ, and what its upstream keeps for it would stay there",
        old.exchangesWithLinkDown());
    report.obstruct(
        "Messages still wait in delayed exchanges",
        old.delayedExchanges().stream()
            .filter(each -> each.path("messages_delayed").asLong() > 0)
            .map(each -> each.path("messages_delayed").asLong() + " in " + Name.of(each))
            .toList());
    report.obstruct(
        "These queues cannot be carried, and still have messages",
        queues.all.stream()
            .filter(queue -> queue.isInternal() && !queue.belongsToClient() && queue.messages() > 0)
            .toList());
  }
}
