package dev.warren.launcher.settings;

import dev.warren.launcher.terms.Term;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * Holds the entries of all settings files, and looks them up by key. Asking for a key is what makes
 * it supported, whatever {@link IgnoredKeys} and {@link RefusedKeys} say. So ask for every key on
 * every start, and not only when another one is set.
 */
final class Conf {
  private final Map<Key, Entry> unread;
  private final Map<String, String> environment;
  private final Substitutions substitutions;
  private final @Nullable Decrypter decrypter;
  private final Map<Path, Map<String, Term>> shovelSections;
  private final Map<String, String> fromEnvironment = new HashMap<>();
  private final List<Key> supported = new ArrayList<>();
  private final List<Entry> asked = new ArrayList<>();
  private final List<String> partlyIgnored = new ArrayList<>();

  private Conf(Map<Key, Entry> entries, Map<String, String> environment, ConfFiles files) {
    unread = new LinkedHashMap<>(entries);
    this.environment = environment;
    substitutions = new Substitutions(entries, environment, files::text);
    shovelSections = files.shovelSections();
    decrypter = files.decrypter();
  }

  static Conf empty(Map<String, String> environment) {
    return new Conf(Map.of(), environment, new ConfFiles());
  }

  static Conf read(Path file, Map<String, String> environment) {
    ConfFiles files = new ConfFiles();
    return new Conf(files.read(file), environment, files);
  }

  <T> Optional<T> get(String name, ValueType<T> type) {
    Key key = Key.of(name);
    supported.add(key);
    // A compound Erlang term was split into keys below this one, which must not pass as unknown.
    if (!type.equals(ValueType.NONE)) {
      unread.values().stream()
          .filter(part -> part.place().isInTermFile() && key.child("**").matches(part.key()))
          .findFirst()
          .ifPresent(
              part -> {
                throw part.place().error(key + " must be " + type.expected());
              });
    }
    Optional<Entry> found = Optional.ofNullable(unread.remove(key));
    found.ifPresent(asked::add);
    return found.map(entry -> parse(entry, type));
  }

  /** As in RabbitMQ, the environment variable wins over the key, and an empty one is not set. */
  <T> Optional<T> get(String name, String variable, ValueType<T> type) {
    Optional<T> inFile = get(name, type);
    String text = variable(variable).orElse("");
    if (text.isEmpty()) {
      return inFile;
    }
    fromEnvironment.put(name, "$(" + variable + ")");
    return Optional.of(
        type.parser()
            .apply(text)
            .orElseThrow(() -> new SettingsException(variable + " must be " + type.expected())));
  }

  /** Returns an environment variable, unless it is empty. */
  Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }

  /** Reads a key by its present name, or else by its older one. */
  <T> Optional<T> getRenamed(String name, String olderName, ValueType<T> type) {
    Optional<T> older = get(olderName, type);
    return get(name, type).or(() -> older);
  }

  /** Lists a key among the ignored ones, with the part of its value that has no effect. */
  void ignorePartOf(String name, String part) {
    partlyIgnored.add(name + " " + part);
  }

  /** Returns whether a key is set that nobody has asked for yet. */
  boolean has(String name) {
    return unread.containsKey(Key.of(name));
  }

  /** As {@link #has}, for any key under a prefix. */
  boolean hasBelow(String prefix) {
    return unread.keySet().stream().anyMatch(Key.of(prefix).child("**")::matches);
  }

  /** Returns the words that follow a prefix in longer keys that nobody has asked for yet. */
  List<String> wordsAfter(String prefix) {
    Key start = Key.of(prefix);
    return unread.keySet().stream()
        .filter(start.child("*").child("**")::matches)
        .map(key -> key.words().get(start.words().size()))
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the values of the keys {@code prefix.NAME}, by name and in name order. */
  <T> Map<String, T> each(String prefix, ValueType<T> type) {
    return eachMatching(prefix + ".*", type);
  }

  /** Returns the values of the keys that match a pattern, by the word in place of its {@code *}. */
  <T> Map<String, T> eachMatching(String keys, ValueType<T> type) {
    Key pattern = Key.of(keys);
    supported.add(pattern);
    Map<String, T> values = new TreeMap<>();
    for (Entry entry : List.copyOf(unread.values())) {
      if (pattern.matches(entry.key())) {
        unread.remove(entry.key());
        asked.add(entry);
        values.put(entry.key().words().get(pattern.words().indexOf("*")), parse(entry, type));
      }
    }
    return values;
  }

  /** Removes and returns the entries that match a pattern and are not ignored RabbitMQ keys. */
  List<Entry> take(String pattern) {
    Key wanted = Key.of(pattern);
    List<Entry> taken =
        unread.values().stream()
            .filter(entry -> wanted.matches(entry.key()))
            .filter(entry -> !IgnoredKeys.UNCHECKED.contains(entry.key()))
            .toList();
    taken.forEach(entry -> unread.remove(entry.key()));
    return taken;
  }

  Map<Path, Map<String, Term>> shovelSections() {
    return shovelSections;
  }

  /**
   * Returns the keys that were asked for and are set. Values are as written, and secrets are
   * masked.
   */
  Map<String, String> keysInForce() {
    Map<String, String> values = new TreeMap<>();
    asked.forEach(
        entry ->
            values.put(entry.key().toString(), entry.key().isSecret() ? "****" : entry.written()));
    values.putAll(fromEnvironment);
    return values;
  }

  /** Names the keys that nobody asked for, or throws if one of them cannot be ignored. */
  List<String> ignoreTheRest() {
    unread.values().forEach(this::checkIgnorable);
    return Stream.concat(unread.keySet().stream().map(Key::toString), partlyIgnored.stream())
        .toList();
  }

  private void checkIgnorable(Entry entry) {
    for (Refusal refusal : RefusedKeys.ALL) {
      if (refusal.keys().contains(entry.key())) {
        refusal.check(entry, substitutions);
        return;
      }
    }
    for (Map.Entry<KeySet, ValueType<?>> checked : IgnoredKeys.CHECKED.entrySet()) {
      if (checked.getKey().contains(entry.key())) {
        parse(entry, checked.getValue());
        return;
      }
    }
    if (IgnoredKeys.UNCHECKED.contains(entry.key())) {
      return;
    } else if (!entry.place().isInTermFile()) {
      throw entry.error("is not a setting; the nearest is " + nearest(entry.key()));
    } else if (RefusedKeys.UNLESS_KNOWN.contains(entry.key())) {
      throw entry.error("cannot be honoured: Warren has no such option for TLS");
    }
  }

  private String nearest(Key unknown) {
    String name = unknown.toString();
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return Stream.of(
            Stream.of(new KeySet(supported), IgnoredKeys.UNCHECKED),
            IgnoredKeys.CHECKED.keySet().stream(),
            RefusedKeys.ALL.stream().map(Refusal::keys))
        .flatMap(sets -> sets)
        .flatMap(keys -> keys.patterns().stream())
        .map(pattern -> pattern.filledFrom(unknown).toString())
        .min(Comparator.comparing((String known) -> distance.apply(known, name)))
        .orElseThrow();
  }

  <T> T parse(Entry entry, ValueType<T> type) {
    return Optional.of(substitutions.valueOf(entry))
        .filter(text -> !(entry.place().isInTermFile() && text.equals(Entry.COMPOUND)))
        .map(text -> decrypted(entry, text))
        .flatMap(type.parser())
        .orElseThrow(() -> entry.mustBe(type.expected()));
  }

  private String decrypted(Entry entry, String text) {
    if (decrypter == null || !entry.key().isSecret() || !text.startsWith(Decrypter.PREFIX)) {
      return text;
    }
    return decrypter
        .decrypt(text.substring(Decrypter.PREFIX.length()))
        .orElseThrow(() -> entry.error(Decrypter.FAILURE));
  }
}
