package dev.warren.launcher.settings;

import dev.warren.broker.access.PasswordHash.Algorithm;
import dev.warren.broker.access.PasswordRule;
import dev.warren.broker.topology.CountLimits;
import dev.warren.broker.topology.Feature;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.VhostDefaults;
import dev.warren.queues.definition.QueueType;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the keys that say what users may create, and how. */
final class RuleKeys {
  private static final String ANY_PASSWORD = "rabbit_credential_validator_accept_everything";
  private static final String BY_LENGTH = "rabbit_credential_validator_min_password_length";
  private static final String BY_PATTERN = "rabbit_credential_validator_password_regexp";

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
    PasswordRule passwords = passwordRule(conf);
    VhostDefaults defaults = VhostDefaultKeys.from(conf);
    for (VhostDefaults.Account account : defaults.accounts()) {
      String objection =
          account.password().isEmpty() ? null : passwords.objectionTo(account.password());
      if (objection != null) {
        throw new SettingsException(
            "default_users.%s.password is refused by credential_validator: %s"
                .formatted(account.name(), objection));
      }
    }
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
        passwords,
        defaults);
  }

  /** RabbitMQ ignores a rule whose backend is not named. Here every rule that is set holds. */
  private static PasswordRule passwordRule(Conf conf) {
    String backend =
        conf.get(
                "credential_validator.validation_backend",
                ValueType.oneOf(ANY_PASSWORD, BY_LENGTH, BY_PATTERN))
            .orElse("");
    Optional<Integer> length =
        conf.get("credential_validator.min_length", ValueType.integer(0, Integer.MAX_VALUE));
    Optional<String> regex = conf.get("credential_validator.regexp", ValueType.REGEX);
    if (backend.equals(BY_PATTERN) && regex.isEmpty()) {
      throw new SettingsException(BY_PATTERN + " needs credential_validator.regexp");
    }
    return backend.equals(ANY_PASSWORD)
        ? PasswordRule.ANY
        : new PasswordRule(length.orElse(backend.equals(BY_LENGTH) ? 5 : 0), regex.orElse(""));
  }

  private static int limit(Conf conf, String key) {
    return conf.get(key, ValueType.LIMIT).orElse(CountLimits.UNLIMITED);
  }
}
