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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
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

  static final List<String> URI_KEYS = List.of("src-uri", "dest-uri", "uri");

  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "::1");
  private static final Duration POLL = Duration.ofMillis(500);

  /** A link counts its source every second, so after this long it has counted all that came. */
  private static final Duration RECOUNT = Duration.ofMillis(1_500);

  private static final String BACKLOG_REFUSAL =
      "deleting RabbitMQ's links could lose a backlog at their source, so they run at both brokers. Run --finish again, or with --force if you see that they have caught up: ";

  private final List<JsonNode> links;
  private final OldBroker old;
  private final List<SourceBroker> sources;
  private final Api warren;

  /** How many messages the links that subscribe to an exchange got while they ran twice. */
  private long overlap;

  LinkTakeover(List<JsonNode> links, OldBroker old, List<SourceBroker> sources, Api warren) {
    this.sources = sources;
    this.links = links;
    this.old = old;
    this.warren = warren;
  }

  boolean hasLinks() {
    return !links.isEmpty();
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
      for (String key : URI_KEYS) {
        Optional<BrokerUri> own =
            uris(parameter.path("value").path(key)).filter(uri -> leadsTo(old, uri)).findFirst();
        if (own.isPresent()) {
          ((ObjectNode) parameter.path("value"))
              .put(key, BrokerUri.local(own.get().vhost()).shown());
          changed.add(Name.of(parameter));
        }
      }
    }
    return List.copyOf(changed);
  }

  /** Reads a URI, or a list of them. */
  static Stream<BrokerUri> uris(JsonNode given) {
    return (given.isArray() ? given.valueStream() : Stream.of(given)).flatMap(LinkTakeover::parse);
  }

  private static Stream<BrokerUri> parse(JsonNode uri) {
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
        nowMs -> notRunning(vhosts),
        Duration.ZERO,
        force,
        "these links are imported but do not run, so RabbitMQ keeps its own. Run --finish again once they do, or with --force: ");
    SourceBacklogs backlogs =
        new SourceBacklogs(
            old, sources, successors().filter(Successor::subscribesElsewhere).toList());
    await(backlogs::remaining, backlogs.patience(), force, BACKLOG_REFUSAL);

    // The links that read an exchange at the old broker go last, since the others feed them.
    List<JsonNode> last =
        successors().filter(Successor::subscribesLocally).map(Successor::parameter).toList();
    if (!last.isEmpty()) {
      successors()
          .map(Successor::parameter)
          .filter(link -> !last.contains(link))
          .distinct()
          .forEach(this::deleteOld);
      Steady steady = new Steady();
      await(
          nowMs -> ownBacklogs(nowMs, steady),
          Duration.ofMillis(OldBroker.MAX_COUNT_AGE_MS),
          force,
          BACKLOG_REFUSAL);
    }
    links.forEach(this::deleteOld);
    Terminal.note(
        "Took over "
            + Name.some(
                links.stream()
                    .map(link -> link.path("component").asText() + " " + Name.of(link))
                    .toList()));
    countOverlap();
  }

  private void deleteOld(JsonNode link) {
    Name name = Name.of(link);
    old.delete(
        ApiPath.of("parameters", link.path("component").asText(), name.vhost(), name.name()));
  }

  /**
   * Without clients, the queues that no import can make are those of the links. One link may feed
   * another, so all must be empty together, for as long as a count may be old.
   */
  private List<String> ownBacklogs(long nowMs, Steady steady) {
    List<String> filled =
        old.queues().stream()
            .filter(queue -> queue.isExclusive() || queue.isInternal())
            .filter(queue -> queue.messages() > 0 || !queue.isCounted())
            .map(
                queue ->
                    "queue %s (%s)"
                        .formatted(
                            queue,
                            queue.isCounted()
                                ? Name.count(queue.messages(), "message")
                                : "no count"))
            .toList();
    return steady.forMs(nowMs, filled) >= OldBroker.MAX_COUNT_AGE_MS || !filled.isEmpty()
        ? filled
        : List.of("their queues at RabbitMQ have only just become empty");
  }

  /**
   * Waits for the API's timeout and this much more, until nothing is open.
   *
   * @param look gets the milliseconds since the wait began
   */
  private void await(LongFunction<List<String>> look, Duration more, boolean force, String refusal)
      throws InterruptedException {
    long limitMs = warren.timeout().plus(more).toMillis();
    long beganNs = System.nanoTime();
    List<String> open = look.apply(0);
    for (long nowMs = 0; !open.isEmpty() && nowMs < limitMs; open = look.apply(nowMs)) {
      Thread.sleep(POLL.toMillis());
      nowMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNs);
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

  /** Names what does not yet run here, though the old broker has it. */
  private List<String> notRunning(Set<String> vhosts) {
    Stream<String> stopped =
        warren
            .get(ApiPath.of("links"))
            .valueStream()
            .filter(
                link ->
                    vhosts.contains(Name.of(link).vhost())
                        && !link.path("kind").asText().equals(MigrationSpec.KIND))
            .filter(link -> !isAtWork(link))
            .map(
                link ->
                    "%s (%s)"
                        .formatted(
                            Name.of(link), link.path("error").asText(link.path("state").asText())));
    List<Successor> successors = successors().toList();
    Stream<String> missing =
        old.federatedExchanges()
            .filter(row -> successors.stream().noneMatch(link -> link.succeeds(row)))
            .map(
                row ->
                    "exchange %s (no policy federates it here from '%s')"
                        .formatted(OldBroker.exchangeOf(row), row.path("upstream").asText()));
    Stream<String> unlisted =
        links.stream()
            .filter(link -> link.path("value").has("src-exchange"))
            .filter(link -> successors.stream().noneMatch(each -> each.parameter().equals(link)))
            .map(link -> Name.of(link) + " (not started)");
    return Stream.of(stopped, missing, unlisted).flatMap(names -> names).toList();
  }

  /** A link to an exchange that is paused may never have subscribed. */
  private static boolean isAtWork(JsonNode link) {
    return switch (link.path("state").asText()) {
      case "running", "finished" -> true;
      case "paused" -> !link.path("source").hasNonNull("exchange");
      default -> false;
    };
  }
}
