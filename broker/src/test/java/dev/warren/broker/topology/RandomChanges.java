package dev.warren.broker.topology;

import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.access.User;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.ContractHistory;
import dev.warren.broker.policy.Policy;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.state.Erasure;
import dev.warren.routing.ExchangeType;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Changes of every kind, over so few names that they keep meeting each other. */
final class RandomChanges {
  static final List<String> KEYS = List.of("1", "2");

  private final Random random;
  private final List<Binding> bindings = new ArrayList<>();
  private long lastQueueId;
  private long lastRevision;

  RandomChanges(Random random) {
    this.random = random;
  }

  Change next() {
    String vhost = pick("/", "zürich");
    return switch (random.nextInt(18)) {
      case 17 -> flag() ? mesh(vhost) : erasure();
      case 16 -> toQueue(1 + random.nextLong(lastQueueId + 1));
      case 0, 1, 2 -> addExchange(vhost);
      case 3, 4, 5 ->
          new Change.AddQueue(queue(vhost, name(), QueueDefinition.Role.ORDINARY, flag()));
      case 6, 7, 8, 9, 10 -> addBinding(vhost);
      case 11, 12 -> access(vhost);
      case 13 -> flag() ? setting(vhost) : flag() ? contract(vhost) : role();
      default -> removal(vhost);
    };
  }

  private Change addExchange(String vhost) {
    String delayed = ExchangeDefinition.DELAYED_TYPE;
    String type = pick("direct", "fanout", "topic", "headers", "x-consistent-hash", delayed);
    FieldTable arguments = FieldTable.builder().put("x-delayed-type", "direct").build();
    ExchangeDefinition exchange =
        new ExchangeDefinition(vhost, name(), type, flag(), !flag(), !flag(), arguments);
    return Change.AddExchange.of(
        exchange, waiting -> queue(vhost, waiting.name(), waiting.role(), waiting.durable()));
  }

  private QueueDefinition queue(
      String vhost, String name, QueueDefinition.Role role, boolean durable) {
    String owner = role == QueueDefinition.Role.DELAY || flag() ? null : "session";
    QueueType type = pick(QueueType.CLASSIC, QueueType.QUORUM);
    FieldTable arguments = table("x-max-length");
    return new QueueDefinition(
        ++lastQueueId, vhost, name, role, type, durable, !flag(), owner, arguments, pick("0", "1"));
  }

  private Change addBinding(String vhost) {
    String source = flag() ? name() : "amq.topic";
    String key = KEYS.get(random.nextInt(KEYS.size()));
    Binding binding = new Binding(vhost, source, name(), flag(), key, table("colour"));
    bindings.add(binding);
    return new Change.AddBinding(binding);
  }

  private Change access(String vhost) {
    String user = pick("ann", "bo");
    List<String> tags = flag() ? List.of() : List.of("monitoring", name());
    return switch (random.nextInt(4)) {
      case 0 -> {
        QueueType type = flag() ? null : QueueType.QUORUM;
        yield new Change.PutVhost(
            new VhostDefinition(
                vhost, name(), tags, type, table("max-queues"), tags.isEmpty(), type == null));
      }
      case 1 -> {
        PasswordHash password = new PasswordHash(pick(PasswordHash.Algorithm.values()), "c2FsdA==");
        yield new Change.PutUser(new User(user, password, tags, table("max-channels")));
      }
      case 2 -> new Change.PutPermission(new Permission(vhost, user, name(), "", ".*"));
      default ->
          new Change.PutTopicPermission(
              new TopicPermission(vhost, user, name(), "^{username}", name()));
    };
  }

  private Change setting(String vhost) {
    FieldTable definition =
        FieldTable.builder().putAll(table("max-length")).put("alternate-exchange", name()).build();
    String applyTo = pick("all", "exchanges", "quorum_queues");
    return switch (random.nextInt(8)) {
      case 0 -> new Change.Seeded();
      case 1, 2 ->
          new Change.PutParameter(
              new Parameter(pick(vhost, Parameter.GLOBAL), "shovel", name(), "{}"));
      default ->
          new Change.PutPolicy(
              new Policy(
                  vhost,
                  !flag(),
                  name(),
                  pick(".*", name()),
                  applyTo,
                  random.nextInt(2),
                  definition));
    };
  }

  private Change removal(String vhost) {
    String user = pick("ann", "bo");
    return switch (random.nextInt(16)) {
      case 0 -> flag() ? new Change.DropTransient() : new Change.RemoveVhost(vhost);
      case 1 -> flag() ? new Change.RemoveUser(user) : guarded(vhost, user);
      case 2 -> new Change.RemovePermission(vhost, user);
      case 3 -> new Change.RemoveTopicPermission(vhost, user, name());
      case 4, 5 -> new Change.RemovePolicy(vhost, !flag(), name());
      case 6 -> new Change.RemoveParameter(vhost, "shovel", name());
      case 7, 8, 9 -> new Change.RemoveExchange(vhost, name(), flag());
      case 10, 11, 12 -> removeQueue();
      default ->
          bindings.isEmpty()
              ? removeQueue()
              : new Change.RemoveBinding(bindings.get(random.nextInt(bindings.size())));
    };
  }

  private Change guarded(String vhost, String user) {
    PasswordHash password = new PasswordHash(PasswordHash.Algorithm.SHA256, "c2FsdA==");
    List<String> tags = flag() ? List.of("administrator") : List.of();
    User other = new User("cy", password, tags, table("max-channels"));
    Long limit = flag() ? Long.valueOf(5) : null;
    return switch (random.nextInt(6)) {
      case 0 -> new Change.ChangeUsers(List.of(other), List.of(user), List.of("cy"), 0);
      case 1 -> new Change.ProtectVhost(vhost, flag());
      case 2 -> new Change.SetVhostLimit(vhost, "max-queues", limit);
      case 3 -> new Change.SetUserLimit(user, "max-channels", limit);
      case 4 -> new Change.ReplaceParameter(new Parameter(vhost, "shovel", name(), "2"), "{}");
      default -> new Change.RemoveVhostUnlessProtected(vhost);
    };
  }

  private Change mesh(String vhost) {
    var subscription = new MeshSubscription(name(), ExchangeType.DIRECT, name(), table("colour"));
    return switch (random.nextInt(4)) {
      case 0 -> new Change.SetMeshSecret(name());
      case 1 -> new Change.PutMeshPeer(vhost, name(), name(), flag());
      case 2 -> new Change.AddSubscription(vhost, name(), subscription);
      default -> new Change.RemoveSubscription(vhost, name(), subscription);
    };
  }

  private Change contract(String vhost) {
    String json = "{\"exchange\": \"%s\", \"schema\": {}}".formatted(pick("a", "b"));
    return flag()
        ? new Change.PutParameter(new Parameter(vhost, Contract.COMPONENT, "c", json))
        : new Change.PutContractHistory(
            vhost, "c", ContractHistory.NONE.with(json, 7, "ann", List.of(name())));
  }

  private Change role() {
    return new Change.SetRole(
        new SiteRole(
            ++lastRevision, pick(SiteRole.Kind.values()), name(), 1, 2, 3, 4, List.of(name())));
  }

  private Change erasure() {
    long id = 1 + random.nextLong(3);
    Erasure erasure = new Erasure(id, "/", "id", 7, 1_000, "dc2", List.of("hr"), false);
    return flag()
        ? new Change.PutErasure(ErasureRecord.of(erasure, "ann"))
        : new Change.RemoveErasure(id);
  }

  private Change toQueue(long id) {
    return switch (random.nextInt(4)) {
      case 0 -> new Change.PauseQueue(id, flag());
      case 2 -> new Change.SetQueueArguments(id, table("x-max-length"), table("x-max-length"));
      case 1 -> new Change.MoveQueue(id, pick("0", "1"), "2");
      default ->
          new Change.AdvanceMove(id, "2", flag() ? new QueueDefinition.Move("0", false) : null);
    };
  }

  private Change removeQueue() {
    return new Change.RemoveQueue(1 + random.nextLong(lastQueueId + 1));
  }

  private FieldTable table(String key) {
    return flag() ? FieldTable.EMPTY : FieldTable.builder().put(key, random.nextInt(3)).build();
  }

  private String name() {
    return pick("a", "b", "c", "d", "é");
  }

  /** True more often than not. */
  private boolean flag() {
    return random.nextInt(3) > 0;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
