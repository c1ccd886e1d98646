package dev.warren.broker.topology;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Compares two topologies, each given as the changes that build it, to find what a snapshot
 * removes.
 */
public final class TopologyDiff {
  private TopologyDiff() {}

  /** The changes that take away what is present and not wanted. */
  public static List<Change> removals(List<Change> present, List<Change> wanted) {
    Set<Object> kept = new HashSet<>();
    wanted.forEach(change -> kept.add(identity(change)));
    List<Change> removals = new ArrayList<>();
    for (Change change : present) {
      Change removal = undo(change);
      if (removal != null && !kept.contains(identity(change))) {
        removals.add(removal);
      }
    }
    return removals;
  }

  /**
   * Returns a key for comparing. An object that a later change can overwrite is keyed by name, and
   * an exchange by its whole definition.
   */
  private static Object identity(Change change) {
    if (change instanceof Change.AddExchange add) {
      return List.of(add.exchange(), add.hiddenQueue() == null ? 0 : add.hiddenQueue().id());
    }
    Change removal = undo(change);
    return removal == null ? change : removal;
  }

  private static @Nullable Change undo(Change change) {
    if (change instanceof Change.PutVhost put) {
      return new Change.RemoveVhost(put.vhost().name());
    } else if (change instanceof Change.PutUser put) {
      return new Change.RemoveUser(put.user().name());
    } else if (change instanceof Change.PutPermission put) {
      return new Change.RemovePermission(put.permission().vhost(), put.permission().user());
    } else if (change instanceof Change.PutTopicPermission put) {
      var topic = put.permission();
      return new Change.RemoveTopicPermission(topic.vhost(), topic.user(), topic.exchange());
    } else if (change instanceof Change.PutPolicy put) {
      var policy = put.policy();
      return new Change.RemovePolicy(policy.vhost(), policy.operator(), policy.name());
    } else if (change instanceof Change.PutParameter put) {
      var parameter = put.parameter();
      return new Change.RemoveParameter(parameter.vhost(), parameter.component(), parameter.name());
    } else if (change instanceof Change.AddExchange add) {
      return new Change.RemoveExchange(add.exchange().vhost(), add.exchange().name(), false);
    } else if (change instanceof Change.AddQueue add) {
      return new Change.RemoveQueue(add.queue().id());
    } else if (change instanceof Change.PauseQueue pause) {
      return new Change.PauseQueue(pause.id(), false);
    } else if (change instanceof Change.PutErasure put) {
      return new Change.RemoveErasure(put.record().erasure().id());
    } else if (change instanceof Change.AddBinding add) {
      return new Change.RemoveBinding(add.binding());
    } else if (change instanceof Change.AddSubscription add) {
      return new Change.RemoveSubscription(add.vhost(), add.site(), add.subscription());
    }
    return null;
  }
}
