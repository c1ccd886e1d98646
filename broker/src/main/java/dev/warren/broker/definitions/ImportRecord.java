package dev.warren.broker.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import java.util.List;

/**
 * What one node last imported at a start, kept as a hidden parameter.
 *
 * @param serial highest for the node whose files changed last
 * @param files a digest of the files
 * @param entries a digest of each entry that has been applied
 */
record ImportRecord(String node, long serial, String files, List<String> entries) {
  private static final String COMPONENT = "start-import";

  static List<ImportRecord> all(Topology topology) {
    return topology.parameters().stream()
        .filter(parameter -> parameter.component().equals(COMPONENT))
        .map(ImportRecord::read)
        .toList();
  }

  private static ImportRecord read(Parameter parameter) {
    var value = ParameterJson.write(parameter).path("value");
    return new ImportRecord(
        parameter.name(),
        value.path("serial").asLong(),
        value.path("files").asText(),
        value.path("entries").valueStream().map(entry -> entry.asText()).toList());
  }

  Parameter toParameter() {
    ObjectNode value = TableJson.NODES.objectNode().put("serial", serial).put("files", files);
    value.set("entries", TableJson.texts(entries));
    return new Parameter(Parameter.GLOBAL, COMPONENT, node, value.toString());
  }
}
