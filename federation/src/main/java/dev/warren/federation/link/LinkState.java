package dev.warren.federation.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.Broker;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.pump.SavedState;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One link's saved state, in hidden parameters of the topology. */
final class LinkState implements SavedState {
  private static final String COMPONENT = "link-state";

  private final Broker broker;
  private final LinkId link;
  private final Executor loop;

  LinkState(Broker broker, LinkId link, Executor loop) {
    this.broker = broker;
    this.link = link;
    this.loop = loop;
  }

  private String keyOf(String name) {
    return new Key(link, name).encode();
  }

  /** Names one saved value. Its JSON is stored, so the fields and their order must not change. */
  private record Key(LinkId link, String name) {
    static Key of(Parameter saved) {
      JsonNode json = OtherNodes.read(saved.name().getBytes(UTF_8), JsonNode.class);
      JsonNode id = json.path("link");
      return new Key(
          new LinkId(id.path("kind").asText(), id.path("vhost").asText(), id.path("name").asText()),
          json.path("name").asText());
    }

    String encode() {
      ObjectNode json = JsonNodeFactory.instance.objectNode();
      json.putObject("link")
          .put("kind", link.kind())
          .put("vhost", link.vhost())
          .put("name", link.name());
      return OtherNodes.text(json.put("name", name));
    }
  }

  @Override
  public JsonNode read(String name) {
    Parameter saved = broker.topology().parameter(Parameter.GLOBAL, COMPONENT, keyOf(name));
    return saved == null ? MissingNode.getInstance() : saved.value();
  }

  @Override
  public CompletableFuture<Void> write(String name, JsonNode value) {
    Parameter next = new Parameter(Parameter.GLOBAL, COMPONENT, keyOf(name), value.toString());
    return next.equals(broker.topology().parameter(Parameter.GLOBAL, COMPONENT, next.name()))
        ? completedFuture(null)
        : commit(List.of(new Change.PutParameter(next)));
  }

  List<String> names() {
    return all(broker.topology()).filter(key -> key.link.equals(link)).map(Key::name).toList();
  }

  /** Removes the values of these names. */
  CompletableFuture<Void> forget(Predicate<String> names) {
    List<Change> changes =
        names().stream()
            .filter(names)
            .<Change>map(
                name -> new Change.RemoveParameter(Parameter.GLOBAL, COMPONENT, keyOf(name)))
            .toList();
    return changes.isEmpty() ? completedFuture(null) : commit(changes);
  }

  private CompletableFuture<Void> commit(List<Change> changes) {
    return broker
        .topologyLog()
        .commitOrGiveUp(changes)
        .whenCompleteAsync((done, failure) -> {}, loop);
  }

  /** The links that have saved anything. */
  static Set<LinkId> owners(Topology topology) {
    return all(topology).map(Key::link).collect(Collectors.toSet());
  }

  private static Stream<Key> all(Topology topology) {
    return topology.parameters().stream()
        .filter(each -> each.component().equals(COMPONENT))
        .map(Key::of);
  }
}
