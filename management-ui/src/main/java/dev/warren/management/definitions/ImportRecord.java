package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Which definitions one node has imported at its starts, kept as a hidden parameter.
 *
 * @param serial how many starts of any node had applied something, as of this node's last import
 * @param files a digest of the files
 * @param entries a digest of each entry of those files that has been applied, by any node
 * @param history for present and former entries, the serial at which this node applied them, or 0
 */
record ImportRecord(
    String node, long serial, String files, List<String> entries, Map<String, Long> history) {
  private static final int FORMER_ENTRIES = 10_000;
  private static final String COMPONENT = "start-import";

  static List<ImportRecord> all(Topology topology) {
    return topology.parameters().stream()
        .filter(parameter -> parameter.component().equals(COMPONENT))
        .map(ImportRecord::read)
        .toList();
  }

  private static ImportRecord read(Parameter parameter) {
    var value = parameter.value();
    Map<String, Long> history = new HashMap<>();
    value.path("history").forEachEntry((entry, serial) -> history.put(entry, serial.asLong()));
    return new ImportRecord(
        parameter.name(),
        value.path("serial").asLong(),
        value.path("files").asText(),
        value.path("entries").valueStream().map(entry -> entry.asText()).toList(),
        history);
  }

  /** The record before a node's first import, to which all that others have applied is new. */
  static ImportRecord none(String node) {
    return new ImportRecord(node, -1, "", List.of(), Map.of());
  }

  /** The entries that this node applied later than at that serial. */
  Stream<String> appliedAfter(long earlier) {
    return history.keySet().stream().filter(entry -> history.getOrDefault(entry, 0L) > earlier);
  }

  /** The record after an import of files with these entries, of which some were applied anew. */
  ImportRecord next(long nextSerial, String nextFiles, List<String> present, List<String> fresh) {
    Map<String, Long> kept = new HashMap<>();
    present.forEach(entry -> kept.put(entry, history.getOrDefault(entry, 0L)));
    fresh.forEach(entry -> kept.put(entry, nextSerial));
    List<Map.Entry<String, Long>> former =
        history.entrySet().stream()
            .filter(entry -> !kept.containsKey(entry.getKey()))
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .limit(FORMER_ENTRIES)
            .toList();
    former.forEach(entry -> kept.put(entry.getKey(), entry.getValue()));
    return new ImportRecord(node, nextSerial, nextFiles, present, kept);
  }

  Parameter toParameter() {
    ObjectNode value = TableJson.NODES.objectNode().put("serial", serial).put("files", files);
    value.set("entries", TableJson.texts(entries));
    ObjectNode serials = value.putObject("history");
    history.forEach(serials::put);
    return new Parameter(Parameter.GLOBAL, COMPONENT, node, value.toString());
  }
}
