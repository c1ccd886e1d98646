package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.report.NodeReport;
import dev.warren.management.http.Json;
import dev.warren.management.http.ManagementOptions;
import java.util.Objects;
import java.util.stream.Stream;

/** Writes what the overview and the list of nodes both say about the software and its ports. */
final class ProductJson {
  private ProductJson() {}

  static ObjectNode putVersions(ObjectNode json, ManagementOptions options) {
    return json.put("product_name", "Warren")
        .put("product_version", options.version())
        .put("rabbitmq_version", Monitoring.RABBITMQ_VERSION)
        .put("java_version", Runtime.version().toString())
        // Tools cannot decode an answer without these.
        .put("erlang_version", "")
        .put("erlang_full_version", "");
  }

  static void putNode(ObjectNode json, ManagementOptions options, NodeReport node) {
    putVersions(json, options);
    json.set("enabled_plugins", Json.texts(Monitoring.RABBITMQ_PLUGINS));
    json.set("contexts", Json.array(contexts(options, node).toList()));
    // This is where tools look for a node's version.
    json.putArray("applications")
        .addObject()
        .put("name", "rabbit")
        .put("description", "Warren")
        .put("version", Monitoring.RABBITMQ_VERSION);
  }

  /** The node's ports for the API. */
  static Stream<ObjectNode> contexts(ManagementOptions options, NodeReport node) {
    return Objects.requireNonNull(node.process()).listeners().stream()
        .filter(listener -> listener.protocol().matches("https?"))
        .map(
            listener ->
                Json.object()
                    .put("node", node.node())
                    .put("description", "Warren management")
                    .put("path", options.pathPrefix().isEmpty() ? "/" : options.pathPrefix())
                    .put("ip", listener.host())
                    .put("port", Integer.toString(listener.port())));
  }
}
