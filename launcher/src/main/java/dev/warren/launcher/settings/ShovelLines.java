package dev.warren.launcher.settings;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import java.util.List;
import java.util.stream.Stream;

/** Reads the lines {@code shovel.NAME.key = value} of one shovel, as the JSON of a dynamic one. */
final class ShovelLines {
  private static final int WORDS_BEFORE_KEY = 2;

  private ShovelLines() {}

  static ShovelSpec read(String name, List<Entry> lines, Conf conf) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    lines.forEach(line -> add(json, line, conf.parse(line, ValueType.TEXT)));
    try {
      return ShovelJson.read(Fields.of(json));
    } catch (DefinitionException e) {
      String problem = String.valueOf(e.getMessage());
      Entry culprit =
          lines.stream()
              .filter(
                  line -> path(line).stream().anyMatch(key -> problem.contains("'" + key + "'")))
              .findFirst()
              .orElse(lines.get(0));
      throw culprit.place().error("shovel " + name + ": " + problem);
    }
  }

  private static List<String> path(Entry line) {
    return line.key().words().subList(WORDS_BEFORE_KEY, line.key().words().size());
  }

  private static void add(ObjectNode shovel, Entry line, String value) {
    List<String> path = path(line);
    if (path.get(0).endsWith("-uri")) {
      Stream.of(value.strip().split("\\s+", -1))
          .forEach(shovel.withArrayProperty(path.get(0))::add);
      return;
    }
    JsonNode table = shovel;
    for (String key : path.subList(0, path.size() - 1)) {
      table =
          table instanceof ObjectNode outer && !outer.has(key)
              ? outer.putObject(key)
              : table.path(key);
    }
    if (!(table instanceof ObjectNode object) || object.has(line.key().lastWord())) {
      throw line.error("clashes with another line: a key has a value or entries, not both");
    }
    boolean inTable =
        path.get(0).matches(".*-(args|application-properties|annotations)")
            || path.contains("headers");
    object.set(line.key().lastWord(), inTable ? typed(value) : TextNode.valueOf(value));
  }

  private static JsonNode typed(String value) {
    if (value.matches("0|-?[1-9][0-9]{0,17}")) {
      return LongNode.valueOf(Long.parseLong(value));
    } else if (value.equals("true") || value.equals("false")) {
      return BooleanNode.valueOf(value.equals("true"));
    }
    return TextNode.valueOf(value.replaceFirst("(?s)^\"(.*)\"$", "$1"));
  }
}
