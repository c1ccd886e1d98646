package dev.warren.broker.topology;

import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.PasswordRule;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the node's settings let users create, by whichever interface, and what they add to it.
 *
 * @param quorumReplicas how many replicas a new quorum queue gets, if the settings say so
 * @param relaxedRedeclare whether a client may redeclare a quorum queue as a classic one
 */
public record NodeRules(
    QueueType defaultQueueType,
    @Nullable Long quorumReplicas,
    Set<Feature> disabled,
    boolean relaxedRedeclare,
    CountLimits counts,
    PasswordHash.Algorithm passwordHashing,
    PasswordRule passwordRule,
    VhostDefaults vhostDefaults) {
  /** The arguments that even a relaxed redeclare must agree on. */
  private static final List<String> ALWAYS_COMPARED =
      List.of(
          "x-dead-letter-exchange",
          "x-dead-letter-routing-key",
          "x-expires",
          "x-max-length",
          "x-max-length-bytes",
          "x-single-active-consumer",
          "x-message-ttl");

  /** Returns the rules of a node that sets nothing else. */
  public static NodeRules of(QueueType defaultQueueType) {
    return new NodeRules(
        defaultQueueType,
        null,
        Set.of(),
        false,
        CountLimits.NONE,
        PasswordHash.Algorithm.PBKDF2,
        PasswordRule.ANY,
        VhostDefaults.NONE);
  }

  public boolean permits(Feature feature) {
    return !disabled.contains(feature);
  }

  /**
   * Returns the changes that follow the creation of a virtual host. It may hash passwords: keep it
   * off event loops.
   */
  public List<Change> defaultsFor(VhostDefinition created, Predicate<String> userExists) {
    return vhostDefaults.changesFor(created, userExists, passwordHashing);
  }

  /**
   * Returns a new queue as it is stored. It keeps the default, so that nodes with other settings
   * agree on its replicas.
   */
  public QueueDefinition asDeclared(QueueDefinition queue, @Nullable String user) {
    return queue.withOrigin(user, queue.type() == QueueType.QUORUM ? quorumReplicas : null);
  }

  public void checkPermitted(QueueDefinition queue) {
    require(
        queue,
        switch (queue.type()) {
          case CLASSIC -> Feature.CLASSIC_QUEUES;
          case QUORUM -> Feature.QUORUM_QUEUES;
          case STREAM -> Feature.STREAMS;
        });
    if (!queue.durable() && queue.owner() == null) {
      require(queue, Feature.TRANSIENT_QUEUES);
    }
    if (queue.arguments().get("x-queue-master-locator") != null) {
      require(queue, Feature.MASTER_LOCATOR);
    }
  }

  private void require(QueueDefinition queue, Feature feature) {
    if (!permits(feature)) {
      throw new DisabledFeature(queue, feature);
    }
  }

  public void checkPermitted(ExchangeDefinition exchange) {
    if (exchange.type().equals("x-local-random") && !permits(Feature.LOCAL_RANDOM_EXCHANGES)) {
      throw Refusals.precondition("x-local-random exchange is disabled by configuration");
    }
  }

  /** Throws unless a client's declaration fits the queue that exists. */
  public void checkRedeclare(QueueDefinition received, QueueDefinition current) {
    boolean relaxed =
        relaxedRedeclare
            && current.type() == QueueType.QUORUM
            && received.type() == QueueType.CLASSIC;
    Declarations.checkEquivalent(relaxed ? relaxed(received, current) : received, current);
  }

  /** Returns the declaration, made equal to the current queue in all that is not compared. */
  private static QueueDefinition relaxed(QueueDefinition received, QueueDefinition current) {
    FieldTable arguments = current.arguments();
    for (String key : ALWAYS_COMPARED) {
      FieldValue value = received.arguments().get(key);
      arguments = value == null ? arguments.without(key) : arguments.with(key, value);
    }
    return new QueueDefinition(
        received.id(),
        received.vhost(),
        received.name(),
        received.role(),
        current.type(),
        current.durable(),
        current.autoDelete(),
        received.owner(),
        arguments,
        "");
  }
}
