package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.definition.Upstream;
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
                  && (link.name() + " ").contains(" from " + defined.name() + " ");
          default -> false;
        };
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
            && row.path("exchange").equals(status.at("/destination/exchange"));
  }

  boolean readsQueue() {
    return !status.path("source").hasNonNull("exchange");
  }

  /** What is published to an exchange here never reaches the old broker's link. */
  boolean subscribesElsewhere() {
    return !readsQueue()
        && LinkTakeover.parse(status.at("/source/uri")).noneMatch(BrokerUri::isLocal);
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
