package dev.warren.launcher.settings;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A set of settings keys, given by patterns. */
record KeySet(List<Key> patterns) {
  private static final Pattern CHOICE = Pattern.compile("\\{([^}]*)}");

  /**
   * Parses patterns separated by white space. As in a shell, {@code a.{b,c}} stands for {@code a.b
   * a.c}.
   */
  static KeySet of(String patterns) {
    String joined = patterns.strip().replaceAll(",\\s+", ",");
    return new KeySet(
        Arrays.stream(joined.split("\\s+")).flatMap(KeySet::expand).map(Key::of).toList());
  }

  boolean contains(Key key) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(key));
  }

  private static Stream<String> expand(String pattern) {
    Matcher choice = CHOICE.matcher(pattern);
    if (!choice.find()) {
      return Stream.of(pattern);
    }
    String before = pattern.substring(0, choice.start());
    String after = pattern.substring(choice.end());
    return Arrays.stream(choice.group(1).split(",")).flatMap(one -> expand(before + one + after));
  }
}
