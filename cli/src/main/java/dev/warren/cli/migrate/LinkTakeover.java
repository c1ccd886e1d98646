package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Terminal;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.federation.definition.MigrationSpec;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.Upstream;
import dev.warren.federation.definition.WebhookSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves the old broker's own shovels and federation to Warren. Each runs here before it is deleted
 * there, since one that subscribes to an exchange would miss what is published in between. What
 * both may have passed on is counted.
 */
final class LinkTakeover {
  static final Set<String> COMPONENTS =
      Set.of(
          ShovelJson.COMPONENT,
          Upstream.COMPONENT,
          Upstream.SET_COMPONENT,
          WebhookSpec.COMPONENT,
          MeshParameters.MESH_PEER);

  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "::1");
  private static final Set<String> AT_WORK = Set.of("running", "finished", "paused");
  private static final Duration POLL = Duration.ofMillis(500);

  /** A link counts its source every second, so after this long it has counted all that came. */
  private static final Duration RECOUNT = Duration.ofMillis(1_500);

  private final List<JsonNode> links;
  private final OldBroker old;
  private final Api warren;

  /** How many messages the links that subscribe to an exchange got while they ran twice. */
  private long overlap;

  LinkTakeover(List<JsonNode> links, OldBroker old, Api warren) {
    this.links = links;
    this.old = old;
    this.warren = warren;
  }

  static boolean isLink(JsonNode parameter) {
    return COMPONENTS.contains(parameter.path("component").asText());
  }

  /**
   * Points each URI that leads to the old broker itself at the local one. Returns the links
   * changed.
   */
  static List<Name> localize(ArrayNode parameters, OldBroker old) {
    Set<Name> changed = new LinkedHashSet<>();
    for (JsonNode parameter : parameters) {
      for (String key : List.of("src-uri", "dest-uri", "uri")) {
        JsonNode given = parameter.path("value").path(key);
        Optional<BrokerUri> own =
            (given.isArray() ? given.valueStream() : Stream.of(given))
                .flatMap(LinkTakeover::parse)
                .filter(uri -> leadsTo(old, uri))
                .findFirst();
        if (own.isPresent()) {
          ((ObjectNode) parameter.path("value"))
              .put(key, BrokerUri.local(own.get().vhost()).shown());
          changed.add(Name.of(parameter));
        }
      }
    }
    return List.copyOf(changed);
  }

  static Stream<BrokerUri> parse(JsonNode uri) {
    try {
      return Stream.of(BrokerUri.parse(uri.asText()));
    } catch (DefinitionException leftToTheImport) {
      return Stream.empty();
    }
  }

  private static boolean leadsTo(OldBroker old, BrokerUri uri) {
    String host = uri.host().toLowerCase(Locale.ROOT);
    boolean ownHost =
        LOOPBACK.contains(host)
            || host.equalsIgnoreCase(old.amqp.host())
            || old.overview
                .path("listeners")
                .valueStream()
                .anyMatch(each -> each.path("node").asText().endsWith("@" + host));
    return ownHost
        && old.ports(uri.tls() ? "amqp/ssl" : "amqp").anyMatch(port -> port == uri.port())
        && old.vhosts.contains(uri.vhost());
  }

  /**
   * With {@code force}, the old broker loses even the links that are behind, or do not run here.
   */
  void run(boolean force) throws InterruptedException {
    ObjectNode document = Json.object();
    document.putArray("parameters").addAll(links);
    warren.post(ApiPath.of("definitions"), document);
    Set<String> vhosts =
        links.stream().map(link -> Name.of(link).vhost()).collect(Collectors.toSet());
    await(
        () -> idleLinks(vhosts),
        Duration.ZERO,
        force,
        "these links are imported but do not run, so RabbitMQ keeps its own. Run --finish again once they do, or with --force: ");
    SourceBacklogs backlogs = new SourceBacklogs(old);
    await(
        () -> backlogs.remaining(successors().toList()),
        Duration.ofMillis(LinkLag.SETTLED_MS),
        force,
        "deleting RabbitMQ's links could lose a backlog at their source, so they run at both brokers. Run --finish again, or with --force if you see that they have caught up: ");
    for (JsonNode link : links) {
      Name name = Name.of(link);
      old.delete(
          ApiPath.of("parameters", link.path("component").asText(), name.vhost(), name.name()));
    }
    Terminal.note(
        "Took over "
            + Name.some(
                links.stream()
                    .map(link -> link.path("component").asText() + " " + Name.of(link))
                    .toList()));
    countOverlap();
  }

  /** Waits for the API's timeout and this much more, until nothing is open. */
  private void await(Supplier<List<String>> look, Duration more, boolean force, String refusal)
      throws InterruptedException {
    Instant deadline = Instant.now().plus(warren.timeout()).plus(more);
    List<String> open = look.get();
    for (; !open.isEmpty() && Instant.now().isBefore(deadline); open = look.get()) {
      Thread.sleep(POLL.toMillis());
    }
    if (!open.isEmpty() && !force) {
      throw new CommandFailure(CommandFailure.Kind.REFUSED, refusal + Name.some(open));
    }
  }

  /** All that such a link has got by the time that its twin is gone may have reached both. */
  private void countOverlap() throws InterruptedException {
    if (successors().anyMatch(Successor::subscribesElsewhere)) {
      Thread.sleep(RECOUNT.toMillis());
      overlap =
          successors().filter(Successor::subscribesElsewhere).mapToLong(Successor::taken).sum();
      Terminal.note(
          "At most "
              + Name.count(overlap, "message")
              + " arrived while these ran at both brokers, and may have come twice");
    }
  }

  /**
   * An upper bound of the messages that a link of each broker has passed on. One that reads a queue
   * can repeat only what its twin had not yet acknowledged.
   */
  long possibleRepeats() {
    return overlap
        + successors()
            .filter(Successor::readsQueue)
            .mapToLong(link -> Math.min(link.taken(), link.prefetch()))
            .sum();
  }

  private Stream<Successor> successors() {
    return warren
        .get(ApiPath.of("links"))
        .valueStream()
        .flatMap(
            status ->
                links.stream()
                    .map(link -> new Successor(status, link))
                    .filter(Successor::isMatch)
                    .limit(1));
  }

  private List<String> idleLinks(Set<String> vhosts) {
    return warren
        .get(ApiPath.of("links"))
        .valueStream()
        .filter(
            link ->
                vhosts.contains(Name.of(link).vhost())
                    && !link.path("kind").asText().equals(MigrationSpec.KIND))
        .filter(link -> !AT_WORK.contains(link.path("state").asText()))
        .map(
            link ->
                Name.of(link) + " (" + link.path("error").asText(link.path("state").asText()) + ")")
        .toList();
  }
}
