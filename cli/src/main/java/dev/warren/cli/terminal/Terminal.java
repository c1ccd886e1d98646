package dev.warren.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Prints to standard output and error in UTF-8. Names and bodies come from a broker's users, so all
 * text is escaped and cannot control the terminal.
 */
public final class Terminal {
  private Terminal() {}

  public static void say(String line) {
    print(System.out, OneLine.of(line));
  }

  /** Prints to standard error, which keeps the line out of what a script reads. */
  public static void note(String line) {
    print(System.err, OneLine.of(line));
  }

  public static void tabSeparated(List<String> cells) {
    print(System.out, cells.stream().map(OneLine::of).collect(joining("\t")));
  }

  public static void json(JsonNode value) {
    print(System.out, ascii(value.toPrettyString()));
  }

  /**
   * Escapes every character from DEL up. JSON has those only within strings, where the escape is
   * valid.
   */
  public static String ascii(String json) {
    StringBuilder safe = new StringBuilder(json.length());
    for (int i = 0; i < json.length(); i++) {
      char unit = json.charAt(i);
      if (unit < 0x7f) {
        safe.append(unit);
      } else {
        safe.append("\\u%04x".formatted((int) unit));
      }
    }
    return safe.toString();
  }

  public static void table(Iterable<JsonNode> rows, List<Column> columns) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(columns.stream().map(Column::title).toList());
    for (JsonNode row : rows) {
      lines.add(columns.stream().map(column -> OneLine.of(column.cell().apply(row))).toList());
    }
    int[] widths = new int[columns.size()];
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], width(line.get(i)));
      }
    }
    List<String> table = new ArrayList<>();
    for (List<String> line : lines) {
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - width(line.get(i)));
        text.append(columns.get(i).numeric() ? padding + line.get(i) : line.get(i) + padding);
        text.append("  ");
      }
      table.add(text.toString().stripTrailing());
    }
    print(System.out, String.join("\n", table));
  }

  /** Prints one object, with a line for each field that has a value. */
  public static void details(JsonNode object, List<Column> fields) {
    int width = fields.stream().mapToInt(field -> field.title().length()).max().orElse(0);
    for (Column field : fields) {
      String value = field.cell().apply(object);
      if (!value.isEmpty()) {
        say(field.title() + " ".repeat(width - field.title().length() + 2) + value);
      }
    }
  }

  /** Chinese, Japanese and Korean characters take two cells, and combining marks none. */
  private static int width(String text) {
    return text.codePoints().map(Terminal::cells).sum();
  }

  private static int cells(int character) {
    if (character < 0x300) {
      return 1;
    } else if (Character.getType(character) == Character.NON_SPACING_MARK) {
      return 0;
    }
    return switch (Character.UnicodeScript.of(character)) {
      case HAN, HANGUL, HIRAGANA, KATAKANA -> 2;
      default -> 1;
    };
  }

  private static void print(PrintStream stream, String text) {
    stream.writeBytes((text + "\n").getBytes(UTF_8));
    stream.flush();
  }
}
