package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a broker calls itself over AMQP. The nodes of a cluster without a name give their own. */
record BrokerNames(Set<String> all) {
  static BrokerNames in(JsonNode overview) {
    return new BrokerNames(
        Stream.concat(
                Stream.of(overview.path("cluster_name")),
                overview.path("listeners").valueStream().map(each -> each.path("node")))
            .map(JsonNode::asText)
            .filter(name -> !name.isEmpty())
            .collect(Collectors.toSet()));
  }

  /** A node may add its host's domain. */
  boolean include(String name) {
    return all.stream().anyMatch(own -> name.equals(own) || name.startsWith(own + "."));
  }
}
