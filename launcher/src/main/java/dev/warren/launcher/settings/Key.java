package dev.warren.launcher.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The dotted name of a setting. In a pattern, the word {@code *} stands for any one word, and a
 * final {@code **} for one or more.
 */
record Key(List<String> words) {
  private static final Pattern UNESCAPED_DOT = Pattern.compile("(?<!\\\\)\\.");
  private static final Pattern SECRET =
      Pattern.compile("pass|secret|token|key|ur[il]|^standby[.]of$");

  static Key of(String text) {
    return new Key(
        List.of(UNESCAPED_DOT.split(text, -1)).stream().map(w -> w.replace("\\.", ".")).toList());
  }

  Key child(String word) {
    return new Key(Stream.concat(words.stream(), Stream.of(word)).toList());
  }

  String lastWord() {
    return words.get(words.size() - 1);
  }

  /** Returns whether the value could be a secret, going by the name. */
  boolean isSecret() {
    return SECRET.matcher(toString()).find();
  }

  boolean matches(Key key) {
    if (lastWord().equals("**")
        ? key.words.size() < words.size()
        : key.words.size() != words.size()) {
      return false;
    }
    for (int i = 0; i < words.size(); i++) {
      if (!words.get(i).startsWith("*") && !words.get(i).equals(key.words.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** This pattern, with each wildcard replaced by what {@code key} has in that position. */
  Key filledFrom(Key key) {
    List<String> filled = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      if (!word.startsWith("*") || i >= key.words.size()) {
        filled.add(word);
      } else {
        filled.addAll(key.words.subList(i, word.equals("**") ? key.words.size() : i + 1));
      }
    }
    return new Key(filled);
  }

  @Override
  public String toString() {
    return words.stream().map(word -> word.replace(".", "\\.")).collect(Collectors.joining("."));
  }
}
