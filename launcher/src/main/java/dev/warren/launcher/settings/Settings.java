package dev.warren.launcher.settings;

import dev.warren.broker.topology.NodeRules;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelSpec;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.stream.Stream;

/**
 * All settings of a node, grouped by topic. To support one more key, ask {@link Conf} for it in the
 * record of its topic, and take it out of {@link IgnoredKeys} or {@link RefusedKeys}.
 *
 * @param standbyOf the nodes of the site that this one stands by for, or none
 * @param keysInForce the keys that were set and take effect, except those that a reload changes
 * @param ignoredKeys the keys that were set and have no effect, in the order of the files
 */
public record Settings(
    Identity identity,
    Listeners listeners,
    Management management,
    Prometheus prometheus,
    Protocol protocol,
    MeshKeys mesh,
    List<BrokerUri> standbyOf,
    Access access,
    AuthKeys auth,
    FirstStart firstStart,
    BootImport bootImport,
    Queues queues,
    KeyFiles keyFiles,
    NodeRules rules,
    Labels labels,
    LinkDefaults linkDefaults,
    Alarms alarms,
    Map<String, ShovelSpec> shovels,
    EventKeys events,
    Level logLevel,
    boolean logAsJson,
    Map<String, String> keysInForce,
    List<String> ignoredKeys) {

  private static final Set<String> RELOADED =
      Set.of("shovels", "mesh", "logLevel", "logAsJson", "keysInForce", "ignoredKeys");

  static final ValueType<Level> LOG_LEVEL =
      ValueType.oneOf(
              "debug",
              "info",
              "notice",
              "warning",
              "error",
              "critical",
              "alert",
              "emergency",
              "none")
          .map(
              name ->
                  switch (name) {
                    case "debug" -> Level.FINE;
                    case "info" -> Level.INFO;
                    case "notice", "warning" -> Level.WARNING;
                    case "none" -> Level.OFF;
                    default -> Level.SEVERE;
                  });

  /** Returns the settings for a start without a file. */
  public static Settings defaults(Map<String, String> environment) {
    return from(Conf.empty(environment));
  }

  /**
   * Reads {@code file}, and then {@code conf.d/*.conf} and the files of Erlang terms beside it.
   *
   * @throws SettingsException at the first thing that is wrong
   */
  public static Settings read(Path file, Map<String, String> environment) {
    return from(Conf.read(file, environment));
  }

  /** Returns the topics that differ from the earlier settings and that no reload applies. */
  public List<String> needRestartSince(Settings earlier) {
    return Stream.of(Settings.class.getRecordComponents())
        .filter(topic -> !RELOADED.contains(topic.getName()))
        .filter(topic -> !valueOf(topic).equals(earlier.valueOf(topic)))
        .map(topic -> topic.getName().replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT))
        .toList();
  }

  private Object valueOf(RecordComponent topic) {
    try {
      return topic.getAccessor().invoke(this);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("a public record's accessor failed", e);
    }
  }

  private static Settings from(Conf conf) {
    Listeners listeners = Listeners.from(conf);
    FirstStart firstStart = FirstStart.from(conf);
    return new Settings(
        Identity.from(conf),
        listeners,
        Management.from(conf, listeners),
        Prometheus.from(conf, listeners),
        Protocol.from(conf),
        MeshKeys.from(conf),
        conf.get("standby.of", MeshKeys.URIS).orElse(List.of()),
        Access.from(conf),
        AuthKeys.from(conf),
        firstStart,
        BootImport.from(conf),
        Queues.from(conf),
        KeyFiles.from(conf),
        RuleKeys.from(conf),
        Labels.from(conf),
        LinkDefaults.from(conf),
        Alarms.from(conf),
        StaticShovels.from(conf),
        EventKeys.from(conf, firstStart.vhost()),
        conf.get("log.console.level", LOG_LEVEL).orElse(Level.INFO),
        isJson(conf, "log.console.formatter"),
        withoutReloaded(conf.keysInForce()),
        conf.ignoreTheRest());
  }

  static boolean isJson(Conf conf, String formatterKey) {
    return conf.get(formatterKey, ValueType.oneOf("plaintext", "json")).equals(Optional.of("json"));
  }

  private static Map<String, String> withoutReloaded(Map<String, String> keys) {
    keys.keySet()
        .removeIf(
            key ->
                key.matches(
                    "mesh[.].*|shovel[.](?!topology[.]).*|log[.]console[.](level|formatter)"));
    return keys;
  }
}
