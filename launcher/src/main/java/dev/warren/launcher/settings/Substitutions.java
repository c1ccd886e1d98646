package dev.warren.launcher.settings;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces {@code $(name)} by another setting or else an environment variable, and a whole value
 * {@code $(<file)} by the text of that file. Text from outside the settings is taken as it is.
 */
final class Substitutions {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_ADDED_CHARACTERS = 4 << 20;
  private static final Pattern REFERENCE = Pattern.compile("\\$\\(([^()]*+)\\)");
  private static final Pattern FILE = Pattern.compile("\\$\\(<(.+)\\)");

  private final Map<Key, Entry> entries;
  private final Map<String, String> environment;
  private final Function<Path, String> fileText;
  private final Map<Key, String> values = new HashMap<>();
  private int addedCharacters;

  Substitutions(
      Map<Key, Entry> entries, Map<String, String> environment, Function<Path, String> fileText) {
    this.entries = entries;
    this.environment = environment;
    this.fileText = fileText;
  }

  String valueOf(Entry entry) {
    return valueOf(entry, 0);
  }

  private String valueOf(Entry entry, int depth) {
    if (entry.place().isInTermFile()) {
      return entry.written();
    } else if (depth > MAX_DEPTH) {
      throw entry.error("refers to itself, or through more than " + MAX_DEPTH + " settings");
    }
    String value = values.get(entry.key());
    if (value == null) {
      Matcher file = FILE.matcher(entry.written());
      value =
          file.matches()
              ? fromFile(entry, file.group(1).strip())
              : REFERENCE
                  .matcher(entry.written())
                  .replaceAll(
                      found -> Matcher.quoteReplacement(lookUp(entry, found.group(1), depth)));
      values.put(entry.key(), value);
    }
    return value;
  }

  private String fromFile(Entry entry, String name) {
    try {
      return fileText.apply(entry.place().file().resolveSibling(name)).strip();
    } catch (SettingsException | InvalidPathException e) {
      throw entry.error("comes from a file: " + e.getMessage());
    }
  }

  private String lookUp(Entry entry, String name, int depth) {
    Entry other = entries.get(Key.of(name.strip()));
    String value = other != null ? valueOf(other, depth + 1) : environment.get(name.strip());
    if (value == null) {
      String reference = "$(" + name + ")";
      // Inside a longer secret, what looks like a reference may be a piece of that secret.
      boolean hidden = entry.key().isSecret() && !entry.written().equals(reference);
      throw entry.error(
          "refers to %s, which is neither a setting nor an environment variable"
              .formatted(hidden ? "a $(name)" : reference));
    }
    addedCharacters += value.length();
    if (addedCharacters > MAX_ADDED_CHARACTERS) {
      throw entry.error("takes substitutions past " + MAX_ADDED_CHARACTERS + " characters in all");
    }
    return value;
  }
}
