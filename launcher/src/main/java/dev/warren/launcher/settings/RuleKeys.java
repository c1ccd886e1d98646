package dev.warren.launcher.settings;

import dev.warren.broker.access.PasswordHash.Algorithm;
import dev.warren.broker.topology.CountLimits;
import dev.warren.broker.topology.Feature;
import dev.warren.broker.topology.NodeRules;
import dev.warren.queues.definition.QueueType;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the keys that say what users may create, and how. */
final class RuleKeys {
  private static final ValueType<QueueType> QUEUE_TYPE =
      new ValueType<>(
          "classic, quorum or stream",
          name ->
              Optional.ofNullable(QueueType.named(name.replaceFirst("^rabbit_(.+)_queue$", "$1"))));
  private static final ValueType<Algorithm> HASHING =
      new ValueType<>(
          Stream.of(Algorithm.values())
              .map(Algorithm::wireName)
              .collect(Collectors.joining(" or ")),
          name ->
              Stream.of(Algorithm.values()).filter(each -> each.wireName().equals(name)).findAny());

  private RuleKeys() {}

  static NodeRules from(Conf conf) {
    return new NodeRules(
        conf.get("default_queue_type", QUEUE_TYPE).orElse(QueueType.CLASSIC),
        conf.get("quorum_queue.initial_cluster_size", ValueType.integer(1, Integer.MAX_VALUE))
            .map(Integer::longValue)
            .orElse(null),
        Stream.of(Feature.values())
            .filter(feature -> !conf.get(feature.setting(), ValueType.BOOLEAN).orElse(true))
            .collect(Collectors.toUnmodifiableSet()),
        conf.get(
                "quorum_queue.property_equivalence.relaxed_checks_on_redeclaration",
                ValueType.BOOLEAN)
            .orElse(false),
        new CountLimits(
            limit(conf, "vhost_max"),
            limit(conf, "cluster_queue_limit"),
            limit(conf, "cluster_exchange_limit"),
            conf.each("runtime_parameters.limits", ValueType.LIMIT),
            limit(conf, "channel_max_per_node"),
            limit(conf, "consumer_max_per_channel")),
        conf.get("password_hashing_module", HASHING).orElse(Algorithm.PBKDF2),
        VhostDefaultKeys.from(conf));
  }

  private static int limit(Conf conf, String key) {
    return conf.get(key, ValueType.LIMIT).orElse(CountLimits.UNLIMITED);
  }
}
