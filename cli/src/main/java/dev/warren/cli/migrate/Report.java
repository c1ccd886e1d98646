package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a migration has to say before it changes anything. */
final class Report {
  final List<String> steps = new ArrayList<>();
  final List<String> differences = new ArrayList<>();
  final List<String> obstacles = new ArrayList<>();

  void step(String what, Collection<?> things) {
    add(steps, what, things);
  }

  /** Adds a difference that concerns these things, if there are any. */
  void differ(String what, Collection<?> things) {
    add(differences, what, things);
  }

  void obstruct(String what, Collection<?> things) {
    add(obstacles, what, things);
  }

  private static void add(List<String> lines, String what, Collection<?> things) {
    if (!things.isEmpty()) {
      lines.add(what + ": " + Name.some(things));
    }
  }

  ObjectNode toJson() {
    return Json.MAPPER.valueToTree(
        new TreeMap<>(Map.of("steps", steps, "differences", differences, "obstacles", obstacles)));
  }

  void print() {
    print("What the move does", steps);
    print("What will differ", differences);
    print("What stands in the way", obstacles);
  }

  private static void print(String title, List<String> lines) {
    Terminal.say(title + (lines.isEmpty() ? ": nothing" : ""));
    lines.forEach(line -> Terminal.say("  - " + line));
    Terminal.say("");
  }
}
