package dev.warren.launcher.settings;

import dev.warren.broker.policy.PolicyKeys;
import dev.warren.broker.topology.VhostDefaults;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code default_limits.*}, {@code default_policies.*} and {@code default_users.*}. */
final class VhostDefaultKeys {
  private static final String ALL = ".*";
  private static final Pattern TIME =
      Pattern.compile("([0-9]{1,12}(?:\\.[0-9]{1,9})?)(ms|[smhdwf]|$)");
  private static final Map<String, Duration> UNITS =
      Map.of(
          "", Duration.ofMillis(1),
          "ms", Duration.ofMillis(1),
          "s", Duration.ofSeconds(1),
          "m", Duration.ofMinutes(1),
          "h", Duration.ofHours(1),
          "d", Duration.ofDays(1),
          "w", Duration.ofDays(7),
          "f", Duration.ofDays(14));

  private static final ValueType<List<String>> WORDS =
      ValueType.TEXT.map(
          text ->
              Stream.of(text.split(",", -1))
                  .map(String::strip)
                  .filter(word -> !word.isEmpty())
                  .distinct()
                  .toList());
  private static final ValueType<FieldValue> WORD = ValueType.TEXT.map(FieldValue::of);
  private static final ValueType<FieldValue> NUMBER =
      ValueType.integer(-1, Integer.MAX_VALUE).map(number -> FieldValue.of((long) number));
  private static final ValueType<FieldValue> SIZE = Sizes.BINARY_BYTES.map(FieldValue::of);
  private static final ValueType<FieldValue> DURATION =
      ValueType.TEXT
          .where(
              "a duration, such as 500ms, 30s or 1d12h",
              text -> !text.isEmpty() && TIME.matcher(text).replaceAll("").isEmpty())
          .map(text -> FieldValue.of(milliseconds(text)));
  private static final ValueType<FieldValue> NUMBER_OR_WORDS =
      new ValueType<>(
          "a number, or names with commas between them",
          text ->
              NUMBER
                  .parser()
                  .apply(text)
                  .or(() -> WORDS.parser().apply(text).map(VhostDefaultKeys::array)));

  private static final Map<String, ValueType<FieldValue>> LIMITS =
      Map.of("max_connections", NUMBER, "max_queues", NUMBER);
  private static final Map<String, ValueType<FieldValue>> POLICY =
      Map.of(
          "expires", DURATION,
          "message_ttl", DURATION,
          "max_length", NUMBER,
          "max_length_bytes", SIZE,
          "max_in_memory_length", NUMBER,
          "max_in_memory_bytes", SIZE,
          "delivery_limit", NUMBER);
  private static final Map<String, ValueType<FieldValue>> CLASSIC_POLICY =
      Map.of(
          "ha_mode",
          WORD,
          "ha_params",
          NUMBER_OR_WORDS,
          "ha_sync_mode",
          WORD,
          "queue_version",
          NUMBER);

  /** The keys {@code PREFIX.NAME.FIELD}, and the names that have turned up in those read so far. */
  private static final class Group {
    private final Conf conf;
    private final String prefix;
    final Set<String> names = new TreeSet<>();
    private final Map<String, FieldTable> tables = new HashMap<>();

    Group(Conf conf, String prefix) {
      this.conf = conf;
      this.prefix = prefix;
    }

    <T> Function<String, T> field(String field, ValueType<T> type, T fallback) {
      Map<String, T> values = read(field, type);
      return name -> values.getOrDefault(name, fallback);
    }

    /** Adds fields to each name's {@link #table}, with dashes in place of underscores. */
    void addToTables(String infix, Map<String, ValueType<FieldValue>> fields) {
      new TreeMap<>(fields)
          .forEach(
              (field, type) ->
                  read(infix + field, type)
                      .forEach(
                          (name, value) ->
                              tables.put(name, table(name).with(field.replace('_', '-'), value))));
    }

    FieldTable table(String name) {
      return tables.getOrDefault(name, FieldTable.EMPTY);
    }

    private <T> Map<String, T> read(String field, ValueType<T> type) {
      Map<String, T> values = conf.eachMatching(prefix + ".*." + field, type);
      names.addAll(values.keySet());
      if (!values.keySet().stream().allMatch(Octets::fitsShortString)) {
        throw new SettingsException("a name under " + prefix + " must be at most 255 bytes long");
      }
      return values;
    }
  }

  private VhostDefaultKeys() {}

  static VhostDefaults from(Conf conf) {
    return new VhostDefaults(limits(conf), policies(conf), accounts(conf));
  }

  private static List<VhostDefaults.Limits> limits(Conf conf) {
    Group keys = new Group(conf, "default_limits.vhosts");
    Function<String, String> vhosts = keys.field("pattern", ValueType.REGEX, ALL);
    keys.addToTables("", LIMITS);
    return keys.names.stream()
        .map(name -> new VhostDefaults.Limits(vhosts.apply(name), keys.table(name)))
        .toList();
  }

  private static List<VhostDefaults.OperatorPolicy> policies(Conf conf) {
    Group keys = new Group(conf, "default_policies.operator");
    Function<String, String> vhosts = keys.field("vhost_pattern", ValueType.REGEX, ALL);
    Function<String, String> queues = keys.field("queue_pattern", ValueType.REGEX, ALL);
    Function<String, String> targets =
        keys.field(
            "apply_to",
            ValueType.oneOf("all", "queues", "classic_queues", "quorum_queues", "streams"),
            "all");
    keys.addToTables("", POLICY);
    keys.addToTables("classic_queues.", CLASSIC_POLICY);
    // Erlang terms have these without the infix.
    keys.addToTables("", CLASSIC_POLICY);
    for (String name : keys.names) {
      String fault = PolicyKeys.fault(keys.table(name), true);
      if (fault != null) {
        throw new SettingsException(
            "default_policies.operator." + name + " is no policy: " + fault);
      }
    }
    return keys.names.stream()
        .map(
            name ->
                new VhostDefaults.OperatorPolicy(
                    vhosts.apply(name),
                    name,
                    queues.apply(name),
                    targets.apply(name),
                    keys.table(name)))
        .toList();
  }

  private static List<VhostDefaults.Account> accounts(Conf conf) {
    Group keys = new Group(conf, "default_users");
    Function<String, String> vhosts = keys.field("vhost_pattern", ValueType.REGEX, ALL);
    Function<String, String> passwords = keys.field("password", ValueType.PASSWORD, "");
    Function<String, List<String>> tags = keys.field("tags", WORDS, List.of());
    Function<String, String> configure = keys.field("configure", ValueType.REGEX, ALL);
    Function<String, String> write = keys.field("write", ValueType.REGEX, ALL);
    Function<String, String> read = keys.field("read", ValueType.REGEX, ALL);
    return keys.names.stream()
        .map(
            name ->
                new VhostDefaults.Account(
                    vhosts.apply(name),
                    name,
                    passwords.apply(name),
                    tags.apply(name),
                    configure.apply(name),
                    write.apply(name),
                    read.apply(name)))
        .toList();
  }

  private static long milliseconds(String duration) {
    return Math.round(
        TIME.matcher(duration)
            .results()
            .mapToDouble(
                part ->
                    Double.parseDouble(part.group(1))
                        * Objects.requireNonNull(UNITS.get(part.group(2))).toMillis())
            .sum());
  }

  private static FieldValue array(List<String> words) {
    return new FieldValue.Array(words.stream().<FieldValue>map(FieldValue::of).toList());
  }
}
