package dev.warren.queues.definition;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.record.Tag;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue as it was declared.
 *
 * @param id positive and never reused, so a command cannot reach a later queue of the same name
 * @param owner the id of the session that owns it, if it is exclusive
 * @param shard the name of the shard that holds its messages
 * @param move set while it is moving to that shard from another
 * @param declaredBy null if the broker made it, or did not keep the user yet
 * @param defaultReplicas how many it has unless an argument or policy says so; null for the usual
 */
@Tag("QueueDefinition")
public record QueueDefinition(
    @Tag("id") long id,
    @Tag("vhost") String vhost,
    @Tag("name") String name,
    @Tag("role") Role role,
    @Tag("type") QueueType type,
    @Tag("durable") boolean durable,
    @Tag("autoDelete") boolean autoDelete,
    @Tag("owner") @Nullable String owner,
    @Tag("arguments") FieldTable arguments,
    @Tag("shard") String shard,
    @Tag("move") @Nullable Move move,
    @Tag("declaredBy") @Nullable String declaredBy,
    @Tag("defaultReplicas") @Nullable Long defaultReplicas) {
  /** Each virtual host's queue for messages that would otherwise be lost. */
  public static final String PARKED_QUEUE = "amq.parked";

  /** Begins the name of the queue that holds the events for a mesh peer. */
  public static final String MESH_PREFIX = "amq.mesh.";

  /** Begins the names of the queues in which a site keeps messages that the primary may lack. */
  public static final String KEPT_PREFIX = "amq.kept.";

  private static final SecureRandom IDS = new SecureRandom();

  /**
   * A change of shard that is under way.
   *
   * @param draining whether publishers must still go through the old shard
   */
  @Tag("Move")
  public record Move(@Tag("from") String from, @Tag("draining") boolean draining) {}

  public QueueDefinition(
      long id,
      String vhost,
      String name,
      Role role,
      QueueType type,
      boolean durable,
      boolean autoDelete,
      @Nullable String owner,
      FieldTable arguments,
      String shard) {
    this(
        id,
        vhost,
        name,
        role,
        type,
        durable,
        autoDelete,
        owner,
        arguments,
        shard,
        null,
        null,
        null);
  }

  public enum Role {
    /** Declared by a user. */
    @Tag("ORDINARY")
    ORDINARY,
    /** Holds the waiting messages of the delayed exchange of the same name. */
    @Tag("DELAY")
    DELAY,
    /** Feeds one direct reply-to consumer. */
    @Tag("REPLY")
    REPLY,
    /**
     * Holds no messages. Its shard tracks the numbering of the links that publish into its virtual
     * host.
     */
    @Tag("ANCHOR")
    ANCHOR,
    /** Holds the last messages of the recent-history exchange of the same name. */
    @Tag("HISTORY")
    HISTORY
  }

  /** Returns a random id, so that any node can pick one without asking the others. */
  public static long newId() {
    return IDS.nextLong(1, Long.MAX_VALUE);
  }

  /** A queue that the broker makes for its own purposes. */
  public static QueueDefinition builtIn(
      String vhost, String name, Role role, boolean durable, @Nullable String owner) {
    return new QueueDefinition(
        newId(), vhost, name, role, QueueType.CLASSIC, durable, false, owner, FieldTable.EMPTY, "");
  }

  /** A virtual host's parked queue, on no shard yet. */
  public static QueueDefinition parked(String vhost) {
    return builtIn(vhost, PARKED_QUEUE, Role.ORDINARY, true, null);
  }

  public QueueDefinition on(String newShard) {
    return on(newShard, null);
  }

  public QueueDefinition on(String newShard, @Nullable Move newMove) {
    return copy(arguments, newShard, newMove, declaredBy, defaultReplicas);
  }

  public QueueDefinition withArguments(FieldTable changed) {
    return copy(changed, shard, move, declaredBy, defaultReplicas);
  }

  public QueueDefinition withOrigin(@Nullable String user, @Nullable Long replicas) {
    return copy(arguments, shard, move, user, replicas);
  }

  private QueueDefinition copy(
      FieldTable args,
      String at,
      @Nullable Move moving,
      @Nullable String user,
      @Nullable Long replicas) {
    return new QueueDefinition(
        id, vhost, name, role, type, durable, autoDelete, owner, args, at, moving, user, replicas);
  }

  /** Returns what is in force under this policy. */
  public QueueSettings settingsUnder(FieldTable policy) {
    String size = "x-quorum-initial-group-size";
    boolean byDefault = defaultReplicas != null && arguments.get(size) == null;
    return QueueSettings.of(
        type,
        byDefault
            ? arguments.with(
                size, FieldValue.of(Objects.requireNonNull(defaultReplicas).longValue()))
            : arguments,
        policy);
  }

  /** Its shard, and the one that it is moving out of. */
  public List<String> shards() {
    return move == null ? List.of(shard) : List.of(shard, move.from());
  }

  /** Returns the shard where new messages go. That is the old one while it still has a backlog. */
  public String intakeShard() {
    return isDraining() ? Objects.requireNonNull(move).from() : shard;
  }

  public boolean isDraining() {
    return move != null && move.draining();
  }

  public boolean outlivesRestart() {
    return durable && owner == null;
  }

  /** Names the queue as error texts do. */
  public String describe() {
    return describe(vhost, name);
  }

  public static String describe(String vhost, String name) {
    return "queue '" + name + "' in vhost '" + vhost + "'";
  }
}
