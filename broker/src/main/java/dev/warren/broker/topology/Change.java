package dev.warren.broker.topology;

import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.access.User;
import dev.warren.broker.contract.ContractHistory;
import dev.warren.broker.policy.Policy;
import dev.warren.codec.FieldTable;
import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import dev.warren.queues.definition.QueueDefinition;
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
 * One command in the topology's log, such as adding a queue or a user. Its author checks it
 * beforehand. Applying it never fails, and does nothing if it no longer makes sense. So it is safe
 * to repeat, and the author looks afterwards to see who won a race.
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
      return Stream.ofNullable(add.hiddenQueue());
    }
    return change instanceof AddQueue add ? Stream.of(add.queue()) : Stream.empty();
  }

  /**
   * Creates or changes a virtual host. The {@code kept} fields keep the values that they have when
   * it is applied. One that exists keeps its {@link VirtualHost#id id}, unless {@code replaceId}.
   */
  @Tag("PutVhost")
  record PutVhost(
      @Tag("vhost") VhostDefinition vhost,
      @Tag("kept") List<VhostDefinition.Field> kept,
      @Tag("id") long id,
      @Tag("replaceId") boolean replaceId)
      implements Change {
    public PutVhost(VhostDefinition vhost, List<VhostDefinition.Field> kept) {
      this(vhost, kept, QueueDefinition.newId(), false);
    }

    public PutVhost(VhostDefinition vhost) {
      this(vhost, List.of());
    }
  }

  @Tag("ProtectVhost")
  record ProtectVhost(@Tag("vhost") String vhost, @Tag("on") boolean on) implements Change {}

  /** Sets one limit or, without a value, removes it. */
  @Tag("SetVhostLimit")
  record SetVhostLimit(
      @Tag("vhost") String vhost, @Tag("limit") String limit, @Tag("value") @Nullable Long value)
      implements Change {}

  /** As {@link SetVhostLimit}. */
  @Tag("SetUserLimit")
  record SetUserLimit(
      @Tag("user") String user, @Tag("limit") String limit, @Tag("value") @Nullable Long value)
      implements Change {}

  @Tag("RemoveVhost")
  record RemoveVhost(@Tag("vhost") String vhost) implements Change {}

  @Tag("RemoveVhostUnlessProtected")
  record RemoveVhostUnlessProtected(@Tag("vhost") String vhost) implements Change {}

  /**
   * Puts and removes users, unless that would leave no administrator.
   *
   * @param keepingLimits the names of the users whose current limits are kept
   * @param dependents how many of the following changes in its commit are skipped if it is. They
   *     are not nested in it, because together they may be too large for one record of a journal
   */
  @Tag("ChangeUsers")
  record ChangeUsers(
      @Tag("put") List<User> put,
      @Tag("removed") List<String> removed,
      @Tag("keepingLimits") List<String> keepingLimits,
      @Tag("dependents") int dependents)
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

  @Tag("PutUser")
  record PutUser(@Tag("user") User user, @Tag("keepLimits") boolean keepLimits) implements Change {
    public PutUser(User user) {
      this(user, false);
    }
  }

  @Tag("RemoveUser")
  record RemoveUser(@Tag("user") String user) implements Change {}

  @Tag("PutPermission")
  record PutPermission(@Tag("permission") Permission permission) implements Change {}

  @Tag("RemovePermission")
  record RemovePermission(@Tag("vhost") String vhost, @Tag("user") String user) implements Change {}

  @Tag("PutTopicPermission")
  record PutTopicPermission(@Tag("permission") TopicPermission permission) implements Change {}

  @Tag("RemoveTopicPermission")
  record RemoveTopicPermission(
      @Tag("vhost") String vhost, @Tag("user") String user, @Tag("exchange") String exchange)
      implements Change {}

  @Tag("PutPolicy")
  record PutPolicy(@Tag("policy") Policy policy) implements Change {}

  @Tag("RemovePolicy")
  record RemovePolicy(
      @Tag("vhost") String vhost, @Tag("operator") boolean operator, @Tag("name") String name)
      implements Change {}

  @Tag("PutParameter")
  record PutParameter(@Tag("parameter") Parameter parameter) implements Change {}

  /**
   * Follows a contract's parameter, and does nothing unless its last version is the one in force.
   */
  @Tag("PutContractHistory")
  record PutContractHistory(
      @Tag("vhost") String vhost, @Tag("name") String name, @Tag("history") ContractHistory history)
      implements Change {}

  /**
   * Puts a parameter that was made from its former value, unless that has changed since.
   *
   * @param formerJson empty if there was none
   */
  @Tag("ReplaceParameter")
  record ReplaceParameter(
      @Tag("parameter") Parameter parameter, @Tag("formerJson") String formerJson)
      implements Change {}

  @Tag("RemoveParameter")
  record RemoveParameter(
      @Tag("vhost") String vhost, @Tag("component") String component, @Tag("name") String name)
      implements Change {}

  @Tag("AddExchange")
  record AddExchange(
      @Tag("exchange") ExchangeDefinition exchange,
      @Tag("delayQueue") @Nullable QueueDefinition hiddenQueue)
      implements Change {
    /**
     * Gives an exchange the hidden queue that it needs, on the shard that {@code place} chooses.
     */
    public static AddExchange of(
        ExchangeDefinition exchange, UnaryOperator<QueueDefinition> place) {
      QueueDefinition hidden = exchange.newHiddenQueue();
      return new AddExchange(exchange, hidden == null ? null : place.apply(hidden));
    }
  }

  @Tag("RemoveExchange")
  record RemoveExchange(
      @Tag("vhost") String vhost, @Tag("name") String name, @Tag("ifUnused") boolean ifUnused)
      implements Change {}

  @Tag("AddQueue")
  record AddQueue(@Tag("queue") QueueDefinition queue) implements Change {}

  @Tag("RemoveQueue")
  record RemoveQueue(@Tag("id") long id) implements Change {}

  /** Stops or resumes a queue's deliveries. */
  @Tag("PauseQueue")
  record PauseQueue(@Tag("id") long id, @Tag("paused") boolean paused) implements Change {}

  /** Replaces a queue's arguments, unless they have changed since they were {@code former}. */
  @Tag("SetQueueArguments")
  record SetQueueArguments(
      @Tag("id") long id, @Tag("arguments") FieldTable arguments, @Tag("former") FieldTable former)
      implements Change {}

  /** Starts to move a queue, if it is in shard {@code from} and not already moving. */
  @Tag("MoveQueue")
  record MoveQueue(@Tag("id") long id, @Tag("from") String from, @Tag("to") String to)
      implements Change {}

  /** Advances a queue's move to shard {@code to} by one step or, with no {@code move}, ends it. */
  @Tag("AdvanceMove")
  record AdvanceMove(
      @Tag("id") long id, @Tag("to") String to, @Tag("move") QueueDefinition.@Nullable Move move)
      implements Change {}

  @Tag("AddBinding")
  record AddBinding(@Tag("binding") Binding binding) implements Change {}

  @Tag("RemoveBinding")
  record RemoveBinding(@Tag("binding") Binding binding) implements Change {}

  /** Gives the site the secret from which it proves its name to mesh peers, unless it has one. */
  @Tag("SetMeshSecret")
  record SetMeshSecret(@Tag("secret") String secret) implements Change {
    @Override
    public String toString() {
      return "SetMeshSecret";
    }
  }

  /**
   * Makes a site a peer, if its queue exists. A known one keeps its proof unless it is replaced.
   */
  @Tag("PutMeshPeer")
  record PutMeshPeer(
      @Tag("vhost") String vhost,
      @Tag("site") String site,
      @Tag("proof") String proof,
      @Tag("replace") boolean replace)
      implements Change {
    @Override
    public String toString() {
      return "PutMeshPeer[" + vhost + ", " + site + "]";
    }
  }

  @Tag("AddSubscription")
  record AddSubscription(
      @Tag("vhost") String vhost,
      @Tag("site") String site,
      @Tag("subscription") MeshSubscription subscription)
      implements Change {}

  @Tag("RemoveSubscription")
  record RemoveSubscription(
      @Tag("vhost") String vhost,
      @Tag("site") String site,
      @Tag("subscription") MeshSubscription subscription)
      implements Change {}

  /** Sets the site's role, unless it already has that revision or a later one. */
  @Tag("SetRole")
  record SetRole(@Tag("role") SiteRole role) implements Change {}

  /** Adds an erasure, or adds to what is known of it. */
  @Tag("PutErasure")
  record PutErasure(@Tag("record") ErasureRecord record) implements Change {}

  @Tag("RemoveErasure")
  record RemoveErasure(@Tag("id") long id) implements Change {}

  /** Removes the exchanges and queues that do not outlive a restart. */
  @Tag("DropTransient")
  record DropTransient() implements Change {}

  /** The default user and virtual host have been made, and must not come back once deleted. */
  @Tag("Seeded")
  record Seeded() implements Change {}
}
