package dev.warren.broker.topology;

import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.access.User;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.port.RecordCodec;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step in the life of the topology. Its author checks it beforehand; applying it never fails,
 * and does nothing if the topology has moved on so that it no longer makes sense. So it is safe to
 * repeat, and the author looks afterwards to see who won a race.
 *
 * <p>These records, and all that they hold, are stored by name.
 */
public sealed interface Change {
  /** Reads stored changes until the bytes end. */
  static List<Change> readAll(ByteBuf in) {
    List<Change> changes = new ArrayList<>();
    while (in.isReadable()) {
      changes.add(RecordCodec.read(in, Change.class));
    }
    return changes;
  }

  /** The queue that it adds, if any. */
  static Stream<QueueDefinition> addedQueue(Change change) {
    if (change instanceof AddExchange add) {
      return Stream.ofNullable(add.delayQueue());
    }
    return change instanceof AddQueue add ? Stream.of(add.queue()) : Stream.empty();
  }

  /** Makes or changes a virtual host. The {@code kept} fields stay as they are by then. */
  record PutVhost(VhostDefinition vhost, List<VhostDefinition.Field> kept) implements Change {
    public PutVhost(VhostDefinition vhost) {
      this(vhost, List.of());
    }
  }

  record ProtectVhost(String vhost, boolean on) implements Change {}

  /** Sets one limit or, without a value, removes it. */
  record SetVhostLimit(String vhost, String limit, @Nullable Long value) implements Change {}

  /** As {@link SetVhostLimit}. */
  record SetUserLimit(String user, String limit, @Nullable Long value) implements Change {}

  record RemoveVhost(String vhost) implements Change {}

  record RemoveVhostUnlessProtected(String vhost) implements Change {}

  /**
   * Puts and removes users, unless that would leave no administrator.
   *
   * @param keepingLimits the names of those whose limits stay as they are by then
   * @param dependents how many of the changes that follow in its commit are void if it is. They are
   *     not nested in it, because together they may be too large for one record of a journal
   */
  record ChangeUsers(
      List<User> put, List<String> removed, List<String> keepingLimits, int dependents)
      implements Change {
    /** All users as they would be afterwards, by name. */
    public Map<String, User> appliedTo(Collection<User> before) {
      Map<String, User> after = new HashMap<>();
      Stream.concat(before.stream(), put.stream()).forEach(user -> after.put(user.name(), user));
      removed.forEach(after::remove);
      return after;
    }

    public boolean leavesAdministrator(Collection<User> before) {
      return appliedTo(before).values().stream().anyMatch(User::canAdminister);
    }
  }

  record PutUser(User user, boolean keepLimits) implements Change {
    public PutUser(User user) {
      this(user, false);
    }
  }

  record RemoveUser(String user) implements Change {}

  record PutPermission(Permission permission) implements Change {}

  record RemovePermission(String vhost, String user) implements Change {}

  record PutTopicPermission(TopicPermission permission) implements Change {}

  record RemoveTopicPermission(String vhost, String user, String exchange) implements Change {}

  record PutPolicy(Policy policy) implements Change {}

  record RemovePolicy(String vhost, boolean operator, String name) implements Change {}

  record PutParameter(Parameter parameter) implements Change {}

  /** Puts a parameter that was made from its former value, unless that has changed since. */
  record ReplaceParameter(Parameter parameter, String formerJson) implements Change {}

  record RemoveParameter(String vhost, String component, String name) implements Change {}

  record AddExchange(ExchangeDefinition exchange, @Nullable QueueDefinition delayQueue)
      implements Change {
    /** Gives a delayed exchange its hidden queue, on the shard that {@code place} chooses. */
    public static AddExchange of(
        ExchangeDefinition exchange, UnaryOperator<QueueDefinition> place) {
      if (!exchange.delays()) {
        return new AddExchange(exchange, null);
      }
      QueueDefinition waiting =
          QueueDefinition.builtIn(
              exchange.vhost(),
              exchange.name(),
              QueueDefinition.Role.DELAY,
              exchange.durable(),
              null);
      return new AddExchange(exchange, place.apply(waiting));
    }
  }

  record RemoveExchange(String vhost, String name, boolean ifUnused) implements Change {}

  record AddQueue(QueueDefinition queue) implements Change {}

  record RemoveQueue(long id) implements Change {}

  /** Stops or resumes a queue's deliveries. */
  record PauseQueue(long id, boolean paused) implements Change {}

  /** Starts to move a queue, if it is at rest in shard {@code from}. */
  record MoveQueue(long id, String from, String to) implements Change {}

  /** Takes a move to this shard one step on; with no {@code move}, ends it. */
  record AdvanceMove(long id, String to, QueueDefinition.@Nullable Move move) implements Change {}

  record AddBinding(Binding binding) implements Change {}

  record RemoveBinding(Binding binding) implements Change {}

  /** Gives the site the secret from which it proves its name to mesh peers, unless it has one. */
  record SetMeshSecret(String secret) implements Change {
    @Override
    public String toString() {
      return "SetMeshSecret";
    }
  }

  /**
   * Makes a site a peer, if its queue exists. A known one keeps its proof unless it is replaced.
   */
  record PutMeshPeer(String vhost, String site, String proof, boolean replace) implements Change {
    @Override
    public String toString() {
      return "PutMeshPeer[" + vhost + ", " + site + "]";
    }
  }

  record AddSubscription(String vhost, String site, MeshSubscription subscription)
      implements Change {}

  record RemoveSubscription(String vhost, String site, MeshSubscription subscription)
      implements Change {}

  /** Removes the exchanges and queues that do not outlive a restart. */
  record DropTransient() implements Change {}

  /** The default user and virtual host have been made, and must not come back once deleted. */
  record Seeded() implements Change {}
}
