package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.cli.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The columns that a rabbitmqctl listing offers, each with a function that reads it from a row of
 * the HTTP API.
 */
record Fields(Map<String, UnaryOperator<JsonNode>> readers) {
  /** Offers the columns that have the same name in the API. Spaces separate the names. */
  static Fields plain(String names) {
    Map<String, UnaryOperator<JsonNode>> readers = new TreeMap<>();
    List.of(names.split(" ")).forEach(name -> readers.put(name, row -> row.path(name)));
    return new Fields(readers);
  }

  Fields with(String name, UnaryOperator<JsonNode> reader) {
    Map<String, UnaryOperator<JsonNode>> more = new TreeMap<>(readers);
    more.put(name, reader);
    return new Fields(more);
  }

  Fields renamed(String name, String path) {
    return with(name, row -> row.at("/" + path));
  }

  /** Adds a column that rabbitmqctl prints as JSON text. */
  Fields encoded(String name) {
    return with(name, row -> TextNode.valueOf(row.path(name).toString()));
  }

  List<JsonNode> select(JsonNode rows, List<String> columns) {
    List<String> unknown = columns.stream().filter(name -> !readers.containsKey(name)).toList();
    if (!unknown.isEmpty()) {
      throw new CtlFailure(
          CtlFailure.USAGE,
          "Info key(s) %s are not supported. There are: %s"
              .formatted(String.join(",", unknown), String.join(", ", readers.keySet())));
    }
    List<JsonNode> selected = new ArrayList<>();
    for (JsonNode row : rows) {
      ObjectNode cells = Json.object();
      for (String name : columns) {
        JsonNode value = Objects.requireNonNull(readers.get(name)).apply(row);
        cells.set(name, value.isMissingNode() || value.isNull() ? TextNode.valueOf("") : value);
      }
      selected.add(cells);
    }
    return selected;
  }
}
