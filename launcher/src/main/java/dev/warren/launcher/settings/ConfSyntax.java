package dev.warren.launcher.settings;

import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses one file in rabbitmq.conf syntax. Its errors never quote a line, which could hold a
 * secret.
 */
final class ConfSyntax {
  private static final int MAX_KEY_LENGTH = 512;
  private static final Pattern KEY =
      Pattern.compile("(?:[\\w-]|\\\\\\.)++(?:\\.(?:[\\w-]|\\\\\\.)++)*+");

  // A value in single quotes may hold # and span lines. Double quotes are ordinary characters.
  private static final Pattern STATEMENT =
      Pattern.compile(
          """
          \\h*+
          (?: (?<key>[^\\h\\n=\\#]++) \\h*+ = \\h*+ (?> '(?<quoted>[^']*+)' | (?<plain>[^\\n\\#]*+) )
            | include \\h++ (?<include>[^\\n\\#]++)
          )?
          \\h*+ (?:\\#[^\\n]*+)? (?:\\n|\\z)
          """,
          Pattern.COMMENTS);
  private static final Pattern TRAILING_SPACE = Pattern.compile("(?<!\\h)\\h++\\z");

  private ConfSyntax() {}

  /** Hands over the entries and include lines of {@code text}, whose lines end in LF, in order. */
  static void parse(
      Path file, String text, Consumer<Entry> onEntry, BiConsumer<String, Place> onInclude) {
    Matcher statement = STATEMENT.matcher(text);
    int line = 1;
    for (int at = 0; at < text.length(); at = statement.end()) {
      Place place = new Place(file, line, 0);
      if (!statement.region(at, text.length()).lookingAt()) {
        throw place.error("expected 'key = value' or a # comment, in UTF-8");
      }
      if (statement.group("key") != null) {
        onEntry.accept(entry(statement, place));
      } else if (statement.group("include") != null) {
        onInclude.accept(trim(statement.group("include")), place);
      }
      line += (int) statement.group().chars().filter(c -> c == '\n').count();
    }
  }

  private static Entry entry(Matcher statement, Place place) {
    String key = statement.group("key");
    if (key.length() > MAX_KEY_LENGTH || !KEY.matcher(key).matches()) {
      throw place.error(
          "a key is words of letters, digits, _ and -, joined by dots, at most %d characters in all"
              .formatted(MAX_KEY_LENGTH));
    }
    String quoted = statement.group("quoted");
    Entry entry =
        new Entry(Key.of(key), quoted != null ? quoted : trim(statement.group("plain")), place);
    if (quoted == null && entry.written().isEmpty()) {
      throw entry.error("has no value; put one that is empty or holds # in single quotes");
    }
    if (entry.written().contains("\uFFFD")) {
      throw entry.error("has a value that is not UTF-8");
    }
    return entry;
  }

  private static String trim(String value) {
    return TRAILING_SPACE.matcher(value).replaceFirst("");
  }
}
