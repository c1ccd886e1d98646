package dev.warren.cli.ctl;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Column;
import dev.warren.cli.terminal.Terminal;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Prints as rabbitmqctl's formatters do. */
final class Output {
  enum Formatter {
    TABLE,
    PRETTY_TABLE,
    CSV,
    JSON
  }

  @Option(
      names = {"-q", "--quiet"},
      description = "No informational lines.")
  private boolean quiet;

  @Option(
      names = {"-s", "--silent"},
      description = "Nor table headers.")
  private boolean silent;

  @Option(names = "--no-table-headers", description = "No table headers.")
  boolean noHeaders;

  @Option(
      names = "--formatter",
      paramLabel = "NAME",
      description = "table, pretty_table, csv or json.")
  private Formatter formatter = Formatter.TABLE;

  private boolean printed;

  boolean isJson() {
    return formatter == Formatter.JSON;
  }

  /** Whether a command that has succeeded still owes the JSON formatter a result. */
  boolean owesJson() {
    return isJson() && !printed;
  }

  /** Notes that the command prints its result by itself. */
  void bypass() {
    printed = true;
  }

  boolean informs() {
    return !quiet && !silent && formatter != Formatter.JSON && formatter != Formatter.CSV;
  }

  void inform(String line) {
    if (informs()) {
      Terminal.say(line);
    }
  }

  void value(JsonNode value) {
    printed = true;
    Terminal.say(Terminal.ascii(value.toString()));
  }

  /** Prints a result that has one form as text and another as JSON. */
  void result(List<String> lines, JsonNode json) {
    if (isJson()) {
      value(json);
    } else {
      lines.forEach(Terminal::say);
    }
  }

  /** Prints the result of a health check that has passed. */
  void passed(String line, JsonNode json) {
    result(silent ? List.of() : List.of(line), json);
  }

  static ObjectNode ok() {
    return Json.object().put("result", "ok");
  }

  /** Prints these fields of each row. */
  void rows(JsonNode rows, String fields) {
    rows(rows, Fields.plain(fields), List.of(fields.split(" ")));
  }

  void rows(JsonNode answer, Fields fields, List<String> columns) {
    printed = true;
    List<JsonNode> rows = fields.select(answer, columns);
    boolean headers = !silent && !noHeaders && !rows.isEmpty();
    switch (formatter) {
      case TABLE -> {
        if (headers) {
          Terminal.tabSeparated(columns);
        }
        rows.forEach(row -> Terminal.tabSeparated(cells(row, columns).toList()));
      }
      case CSV -> {
        if (headers) {
          Terminal.say(csv(columns.stream()));
        }
        rows.forEach(row -> Terminal.say(csv(cells(row, columns))));
      }
      case PRETTY_TABLE ->
          Terminal.table(
              rows, columns.stream().map(name -> Column.of(name, row -> cell(row, name))).toList());
      case JSON -> {
        Terminal.say("[");
        for (int i = 0; i < rows.size(); i++) {
          Terminal.say(
              (i == 0 ? "" : ",") + Terminal.ascii(withTypedArguments(rows.get(i)).toString()));
        }
        Terminal.say("]");
      }
    }
  }

  /** In JSON, rabbitmqctl gives each argument as its name, its type and its value. */
  private static JsonNode withTypedArguments(JsonNode row) {
    if (!row.has("arguments")) {
      return row;
    }
    ObjectNode typed = row.deepCopy();
    ArrayNode triples = typed.putArray("arguments");
    row.path("arguments")
        .forEachEntry((name, value) -> triples.addArray().add(name).add(typeOf(value)).add(value));
    return typed;
  }

  private static String typeOf(JsonNode value) {
    return switch (value.getNodeType()) {
      case NUMBER -> value.isIntegralNumber() ? "long" : "double";
      case BOOLEAN -> "bool";
      case ARRAY -> "array";
      case OBJECT -> "table";
      case NULL -> "void";
      default -> "longstr";
    };
  }

  private static Stream<String> cells(JsonNode row, List<String> columns) {
    return columns.stream().map(name -> cell(row, name));
  }

  private static String cell(JsonNode row, String name) {
    JsonNode value = row.path(name);
    if (name.equals("tags")) {
      return "[" + Column.plain(value) + "]";
    }
    return value.isContainerNode() ? erlangTerm(value) : value.asText();
  }

  private static String erlangTerm(JsonNode value) {
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(
              field -> "{" + Call.quoted(field.getKey()) + "," + erlangTerm(field.getValue()) + "}")
          .collect(joining(",", "[", "]"));
    }
    return value.isArray()
        ? value.valueStream().map(Output::erlangTerm).collect(joining(",", "[", "]"))
        : value.toString();
  }

  private static String csv(Stream<String> cells) {
    return cells.map(cell -> Call.quoted(cell.replace("\"", "\"\""))).collect(joining(","));
  }
}
