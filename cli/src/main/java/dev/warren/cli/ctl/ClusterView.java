package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the answering node says of itself and its cluster. Each part is fetched when first needed.
 */
final class ClusterView {
  private static final Map<String, String> PURPOSES =
      Map.of(
          "amqp", "AMQP 0-9-1 and AMQP 1.0",
          "amqp/ssl", "AMQP 0-9-1 and AMQP 1.0 over TLS",
          "http", "HTTP API",
          "https", "HTTP API over TLS (HTTPS)",
          "http/prometheus", "Prometheus exporter API over HTTP",
          "https/prometheus", "Prometheus exporter API over TLS (HTTPS)",
          "clustering", "inter-node communication");

  record Alarm(String node, String resource) {
    String line() {
      return (resource.equals("disk") ? "Free disk space" : "Memory") + " alarm on node " + node;
    }

    JsonNode json() {
      return Json.object()
          .put("type", "resource_limit")
          .put("resource", resource)
          .put("node", node);
    }
  }

  private final Api api;
  private final @Nullable String wanted;
  private @Nullable JsonNode overview;
  private @Nullable List<JsonNode> nodes;

  /** The wanted node is the one that {@code -n} names. */
  ClusterView(Api api, @Nullable String wanted) {
    this.api = api;
    this.wanted = wanted;
  }

  JsonNode overview() {
    if (overview == null) {
      overview = api.get(ApiPath.of("overview"));
    }
    return overview;
  }

  List<JsonNode> nodes() {
    if (nodes == null) {
      nodes = api.get(ApiPath.of("nodes")).valueStream().toList();
    }
    return nodes;
  }

  List<String> names() {
    return nodes().stream().map(ClusterView::nameOf).toList();
  }

  String self() {
    return overview().path("node").asText();
  }

  String rabbitVersion() {
    return overview().path("rabbitmq_version").asText();
  }

  /**
   * Returns the node that a command is about. Scripts call their own node {@code rabbit} or {@code
   * rabbit@host}, whatever its name is here, but a guess among several could drain the wrong one.
   */
  String target() {
    if (wanted == null || wanted.matches("rabbit(@localhost)?") || nodes().size() == 1) {
      return self();
    }
    return member(wanted);
  }

  /** Finds a member by its name, or else by the host in a name like {@code rabbit@host}. */
  private String member(String name) {
    if (names().contains(name)) {
      return name;
    }
    List<String> onHost =
        nodes().stream()
            .filter(
                node ->
                    Stream.of(nameOf(node), node.path("address").asText())
                        .anyMatch(known -> isSameHost(known, name)))
            .map(ClusterView::nameOf)
            .toList();
    if (onHost.size() != 1) {
      throw noNode(name);
    }
    return onHost.get(0);
  }

  CtlFailure noNode(String name) {
    return new CtlFailure(
        CtlFailure.UNAVAILABLE,
        "There is no node " + name + ". The cluster has " + String.join(", ", names()));
  }

  /** Throws unless the wanted node is a member, or is on the API's host. */
  void requireWantedIsHere() {
    if (wanted != null && !isSameHost(wanted, api.host())) {
      member(wanted);
    }
  }

  /** Compares the hosts in two node names or addresses, of which one may lack the domain. */
  static boolean isSameHost(String one, String other) {
    String first = hostOf(one) + ".";
    String second = hostOf(other) + ".";
    return first.startsWith(second) || second.startsWith(first);
  }

  private static String hostOf(String nameOrAddress) {
    return nameOrAddress.replaceAll("^.*@|:[0-9]+$", "").toLowerCase(Locale.ROOT);
  }

  /** Returns the target's figures, which only a running node has. */
  JsonNode targetNode() {
    String name = target();
    return nodes().stream()
        .filter(node -> nameOf(node).equals(name) && node.path("running").asBoolean())
        .findAny()
        .orElseThrow(
            () -> new CtlFailure(CtlFailure.UNAVAILABLE, "Node " + name + " is not running"));
  }

  void requireTargetAnswers() {
    if (!target().equals(self())) {
      throw new CtlFailure(
          CtlFailure.USAGE, "Run this check on node " + target() + ", or name its API with --url");
    }
  }

  /** Runs one of the API's health checks, which speak only for the node that answers. */
  JsonNode check(String... path) {
    requireTargetAnswers();
    String[] segments =
        Stream.concat(Stream.of("health", "checks"), Stream.of(path)).toArray(String[]::new);
    return api.check(ApiPath.of(segments), "status");
  }

  static boolean hasPassed(JsonNode check) {
    return check.path("status").asText().equals("ok");
  }

  ArrayNode listenersOf(String node) {
    ArrayNode listeners = Json.array();
    for (JsonNode listener : overview().path("listeners")) {
      String protocol = listener.path("protocol").asText();
      if (listener.path("node").asText().equals(node)) {
        listeners
            .addObject()
            .put("node", node)
            .put("port", listener.path("port").asInt())
            .put("protocol", protocol)
            .put(
                "interface",
                listener
                    .path("ip_address")
                    .asText()
                    .replaceFirst("^[0:]+:0?$|^0\\.0\\.0\\.0$", "[::]"))
            .put("purpose", PURPOSES.getOrDefault(protocol, protocol));
      }
    }
    return listeners;
  }

  /** Describes a listener, to follow the word "interface". */
  static String describe(JsonNode listener) {
    return "%s, port: %s, protocol: %s, purpose: %s"
        .formatted(
            listener.path("interface").asText(),
            listener.path("port"),
            listener.path("protocol").asText(),
            listener.path("purpose").asText());
  }

  List<String> listenerLines() {
    return listenersOf(target()).valueStream().map(each -> "Interface: " + describe(each)).toList();
  }

  List<Alarm> alarms() {
    List<Alarm> alarms = new ArrayList<>();
    for (JsonNode node : nodes()) {
      if (node.path("mem_alarm").asBoolean()) {
        alarms.add(new Alarm(nameOf(node), "memory"));
      }
      if (node.path("disk_free_alarm").asBoolean()) {
        alarms.add(new Alarm(nameOf(node), "disk"));
      }
    }
    return alarms;
  }

  static String nameOf(JsonNode node) {
    return node.path("name").asText();
  }
}
