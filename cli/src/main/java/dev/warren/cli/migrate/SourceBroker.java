package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.SourceOptions;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A third broker from which the old broker's links read, as its HTTP API shows it. */
final class SourceBroker {
  final BrokerNames names;

  private final SourceOptions.Source source;

  /** Fails at once if the login does not work. */
  SourceBroker(SourceOptions.Source source) {
    this.source = source;
    names = BrokerNames.in(get(ApiPath.of("overview")));
  }

  /** Returns the queues that are consumed over connections with such names. */
  List<Name> queuesOf(Predicate<String> connectionName) {
    Set<JsonNode> connections =
        get(ApiPath.of("connections"))
            .valueStream()
            .filter(each -> connectionName.test(OldBroker.nameOf(each)))
            .map(each -> each.path("name"))
            .collect(Collectors.toSet());
    return get(ApiPath.of("consumers"))
        .valueStream()
        .filter(each -> connections.contains(each.at("/channel_details/connection_name")))
        .map(each -> Name.of(each.path("queue")))
        .toList();
  }

  JsonNode queue(Name name) {
    return get(ApiPath.of("queues", name.vhost(), name.name()));
  }

  private JsonNode get(ApiPath path) {
    return OldBroker.call("--source-api " + source, () -> source.api().get(path));
  }
}
