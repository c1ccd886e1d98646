package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.definition.Upstream;
import java.util.IntSummaryStatistics;
import java.util.Set;
import java.util.stream.Stream;

/** A link that runs here, as its row of {@code /api/links} and the parameter that defines it. */
record Successor(JsonNode status, JsonNode parameter) {
  boolean isMatch() {
    Name link = name();
    Name defined = Name.of(parameter);
    String component = parameter.path("component").asText();
    return link.vhost().equals(defined.vhost())
        && switch (status.path("kind").asText()) {
          case "shovel" -> component.equals(ShovelJson.COMPONENT) && link.equals(defined);
          case "federation" ->
              component.equals(Upstream.COMPONENT)
                  && link.name().equals(federationName(defined.name()));
          default -> false;
        };
  }

  /** The name that this link has if it belongs to that upstream. */
  private String federationName(String upstream) {
    String type = readsQueue() ? "queue" : "exchange";
    return Upstream.linkName(
        type,
        status.path("destination").path(type).asText(),
        upstream,
        status.path("source").path(type).asText());
  }

  Name name() {
    return Name.of(status);
  }

  boolean isShovel() {
    return status.path("kind").asText().equals("shovel");
  }

  /** Whether a row of the old broker's shovels or federation links is of the same link. */
  boolean succeeds(JsonNode row) {
    return isShovel()
        ? Name.of(row).equals(name())
        : new Name(row.path("vhost").asText(), row.path("upstream").asText())
                .equals(Name.of(parameter))
            && row.path("exchange").equals(status.at("/destination/exchange"))
            && row.path("upstream_exchange").equals(status.at("/source/exchange"));
  }

  /** Whether the same link at the old broker, a RabbitMQ or a Warren, names its connections so. */
  boolean succeeds(String connectionName, String oldCluster) {
    String defined = Name.of(parameter).name();
    return (isShovel()
            ? connectionName.equals("Shovel " + defined)
            : connectionName.startsWith("Federation link (upstream: " + defined + ", "))
        || (connectionName.contains(" '" + name().name() + "'")
            && connectionName.endsWith(" of " + oldCluster));
  }

  /** Other links may have the same connection name: those of its upstream, and of other sites. */
  boolean mayHaveRead(Name queue, Set<String> oldNames) {
    String prefix = "federation: " + status.at("/source/exchange").asText() + " -> ";
    return LinkTakeover.uris(status.at("/source/uri"))
            .anyMatch(uri -> uri.vhost().equals(queue.vhost()))
        && (isShovel() || oldNames.stream().anyMatch(old -> queue.name().startsWith(prefix + old)));
  }

  /** The name under which the broker at its source has answered. */
  String sourceSite() {
    return status.at("/source/site").asText();
  }

  /** Whether a row of the old broker's shovels or federation links says that the link runs. */
  static boolean runs(JsonNode row) {
    return row.path("status").asText(row.path("state").asText()).equals("running");
  }

  /** Returns the longest heartbeat that the link asks of its source, or 0 for the source's own. */
  int heartbeatSeconds() {
    IntSummaryStatistics asked =
        LinkTakeover.uris(parameter.path("value").path(isShovel() ? "src-uri" : "uri"))
            .mapToInt(BrokerUri::heartbeatSeconds)
            .summaryStatistics();
    return asked.getMin() == 0 ? 0 : Math.max(0, asked.getMax());
  }

  boolean readsQueue() {
    return !status.path("source").hasNonNull("exchange");
  }

  boolean subscribesLocally() {
    return !readsQueue()
        && LinkTakeover.uris(status.at("/source/uri")).anyMatch(BrokerUri::isLocal);
  }

  /** What is published to an exchange here never reaches the old broker's link. */
  boolean subscribesElsewhere() {
    return !readsQueue() && !subscribesLocally();
  }

  long taken() {
    return Stream.of("forwarded", "parked", "backlog")
        .mapToLong(count -> status.path(count).asLong())
        .sum();
  }

  long prefetch() {
    JsonNode value = parameter.path("value");
    long given =
        value
            .path("src-prefetch-count")
            .asLong(value.path("prefetch-count").asLong(ShovelSpec.DEFAULT_PREFETCH));
    return given == 0 ? Long.MAX_VALUE : given;
  }
}
