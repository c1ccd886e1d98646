package dev.warren.broker.topology;

import dev.warren.broker.access.User;
import dev.warren.broker.contract.Contract;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.definition.QueueDefinition;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is declared in a broker: virtual hosts, exchanges, queues, bindings, users,
 * policies and parameters. One thread applies committed {@link Change}s to it, and any thread reads
 * it without a lock.
 */
public final class Topology {
  private final Map<String, VirtualHost> vhosts = new ConcurrentHashMap<>();
  private final Map<String, User> users = new ConcurrentHashMap<>();
  private final Map<List<String>, Parameter> parameters = new ConcurrentHashMap<>();
  private final QueueRegistry queues = new QueueRegistry();
  private final ErasureRecords erasures = new ErasureRecords();
  private final OwnChanges ownChanges = new OwnChanges();
  private final AtomicLong version = new AtomicLong();
  private volatile boolean seeded;
  private volatile SiteRole role = SiteRole.ALONE;
  private volatile @Nullable String meshSecret;

  /** How many changes are still to be skipped. Recovery may apply one commit in several calls. */
  private int voided;

  public void listen(TopologyListener listener) {
    queues.listeners.add(listener);
  }

  /** Says which shards hold {@link Queue#isLocal local} queues. On a single node all do. */
  public void locateQueuesBy(Predicate<String> isLocalShard) {
    queues.locateBy(isLocalShard);
  }

  /** Rises with every change, before its author hears of it, so it tells when a cache is stale. */
  public long version() {
    return version.get();
  }

  public SiteRole role() {
    return role;
  }

  public boolean isSeeded() {
    return seeded;
  }

  /** Null until the site has had a mesh link. */
  public @Nullable String meshSecret() {
    return meshSecret;
  }

  public @Nullable VirtualHost vhost(String name) {
    return vhosts.get(name);
  }

  public @Nullable User user(String name) {
    return users.get(name);
  }

  public @Nullable Queue queue(long id) {
    return queues.byId.get(id);
  }

  public @Nullable Parameter parameter(String vhost, String component, String name) {
    return parameters.get(List.of(vhost, component, name));
  }

  public Collection<VirtualHost> vhosts() {
    return Collections.unmodifiableCollection(vhosts.values());
  }

  public Collection<User> users() {
    return Collections.unmodifiableCollection(users.values());
  }

  public Collection<Parameter> parameters() {
    return Collections.unmodifiableCollection(parameters.values());
  }

  /** Returns the queues of all virtual hosts, hidden ones included. */
  public Collection<Queue> queues() {
    return Collections.unmodifiableCollection(queues.byId.values());
  }

  public ErasureRecords erasures() {
    return erasures;
  }

  public OwnChanges ownChanges() {
    return ownChanges;
  }

  /** As {@link #apply}, for a commit that this node has proposed since it started. */
  public void applyOwn(List<Change> changes) {
    queues.observer = ownChanges.newObserver();
    apply(changes);
    queues.observer.finished();
    queues.observer = ChangeObserver.NONE;
  }

  public synchronized void apply(List<Change> changes) {
    boolean accessChanged = false;
    boolean policiesChanged = false;
    for (Change change : changes) {
      ChangeObserver observer = voided > 0 ? ChangeObserver.NONE : queues.observer;
      observer.before(change);
      if (voided > 0) {
        voided--;
      } else if (change instanceof Change.SetRole set) {
        role = set.role().revision() > role.revision() ? set.role() : role;
        // Only a primary takes clients.
        accessChanged = true;
      } else if (applyToAccess(change)) {
        accessChanged = true;
      } else if (applyToSettings(change)) {
        policiesChanged = true;
      } else if (!applyToMesh(change) && !applyToErasures(change)) {
        applyToRoutes(change);
      }
      version.incrementAndGet();
      observer.after();
    }
    if (policiesChanged) {
      vhosts.values().forEach(VirtualHost::applyPolicies);
      version.incrementAndGet();
    }
    if (accessChanged) {
      queues.listeners.forEach(TopologyListener::accessChanged);
    }
  }

  private boolean applyToAccess(Change change) {
    if (change instanceof Change.PutVhost put) {
      VirtualHost current = vhosts.get(put.vhost().name());
      VhostDefinition wanted =
          put.vhost()
              .keeping(
                  put.kept(),
                  current == null
                      ? VhostDefinition.named(put.vhost().name())
                      : current.definition());
      vhosts
          .computeIfAbsent(wanted.name(), name -> new VirtualHost(wanted, put.id(), queues))
          .redefine(wanted);
      if (current != null && put.replaceId()) {
        current.setId(put.id());
      }
    } else if (change instanceof Change.ProtectVhost protect) {
      in(protect.vhost(), v -> v.redefine(v.definition().withProtection(protect.on())));
    } else if (change instanceof Change.SetVhostLimit set) {
      in(
          set.vhost(),
          vhost -> {
            FieldTable limits = withLimit(vhost.definition().limits(), set.limit(), set.value());
            vhost.redefine(vhost.definition().withLimits(limits));
          });
    } else if (change instanceof Change.SetUserLimit set) {
      users.computeIfPresent(
          set.user(),
          (name, user) -> user.withLimits(withLimit(user.limits(), set.limit(), set.value())));
    } else if (change instanceof Change.RemoveVhost remove) {
      removeVhost(remove.vhost());
    } else if (change instanceof Change.RemoveVhostUnlessProtected remove) {
      VirtualHost vhost = vhosts.get(remove.vhost());
      if (vhost != null && !vhost.definition().protectedFromDeletion()) {
        removeVhost(remove.vhost());
      }
    } else if (change instanceof Change.PutUser put) {
      putUser(put.user(), put.keepLimits());
    } else if (change instanceof Change.RemoveUser remove) {
      removeUser(remove.user());
    } else if (change instanceof Change.ChangeUsers changed) {
      if (changed.leavesAdministrator(users.values())) {
        Set<String> keeping = Set.copyOf(changed.keepingLimits());
        changed.put().forEach(user -> putUser(user, keeping.contains(user.name())));
        changed.removed().forEach(this::removeUser);
      } else {
        voided = changed.dependents();
      }
    } else if (change instanceof Change.PutPermission put) {
      if (users.containsKey(put.permission().user())) {
        in(put.permission().vhost(), vhost -> vhost.permissions().put(put.permission()));
      }
    } else if (change instanceof Change.RemovePermission remove) {
      in(remove.vhost(), vhost -> vhost.permissions().remove(remove.user()));
    } else if (change instanceof Change.PutTopicPermission put) {
      if (users.containsKey(put.permission().user())) {
        in(put.permission().vhost(), vhost -> vhost.permissions().put(put.permission()));
      }
    } else if (change instanceof Change.RemoveTopicPermission remove) {
      in(remove.vhost(), v -> v.permissions().removeTopic(remove.user(), remove.exchange()));
    } else {
      return false;
    }
    return true;
  }

  private static FieldTable withLimit(FieldTable limits, String name, @Nullable Long value) {
    return value == null ? limits.without(name) : limits.with(name, FieldValue.of(value));
  }

  private void putUser(User user, boolean keepLimits) {
    users.merge(
        user.name(),
        user,
        (before, after) -> keepLimits ? after.withLimits(before.limits()) : after);
  }

  private void removeVhost(String name) {
    in(name, vhost -> vhost.removeIf(target -> true));
    vhosts.remove(name);
    parameters.values().removeIf(parameter -> parameter.vhost().equals(name));
  }

  private void removeUser(String name) {
    users.remove(name);
    vhosts.values().forEach(vhost -> vhost.permissions().forget(name));
  }

  private boolean applyToSettings(Change change) {
    if (change instanceof Change.PutPolicy put) {
      in(put.policy().vhost(), vhost -> vhost.setPolicies(vhost.policies().with(put.policy())));
    } else if (change instanceof Change.RemovePolicy remove) {
      in(
          remove.vhost(),
          v -> v.setPolicies(v.policies().without(remove.operator(), remove.name())));
    } else if (change instanceof Change.PutParameter put) {
      Parameter value = put.parameter();
      if (value.vhost().equals(Parameter.GLOBAL) || vhosts.containsKey(value.vhost())) {
        parameters.merge(
            List.of(value.vhost(), value.component(), value.name()),
            value,
            (first, later) -> first.component().equals(Parameter.IDENTITY) ? first : later);
      }
      if (value.component().equals(Contract.COMPONENT)) {
        in(value.vhost(), vhost -> vhost.contracts().put(value.name(), value.json()));
      }
    } else if (change instanceof Change.ReplaceParameter replace) {
      Parameter value = replace.parameter();
      Parameter current = parameter(value.vhost(), value.component(), value.name());
      if ((current == null ? "" : current.json()).equals(replace.formerJson())) {
        applyToSettings(new Change.PutParameter(value));
      }
    } else if (change instanceof Change.RemoveParameter remove) {
      parameters.remove(List.of(remove.vhost(), remove.component(), remove.name()));
      if (remove.component().equals(Contract.COMPONENT)) {
        in(remove.vhost(), vhost -> vhost.contracts().remove(remove.name()));
      }
    } else if (change instanceof Change.PutContractHistory put) {
      in(put.vhost(), vhost -> vhost.contracts().setHistory(put.name(), put.history()));
    } else if (change instanceof Change.Seeded) {
      seeded = true;
    } else {
      return false;
    }
    return true;
  }

  private boolean applyToMesh(Change change) {
    if (change instanceof Change.SetMeshSecret set) {
      meshSecret = Objects.requireNonNullElse(meshSecret, set.secret());
    } else if (change instanceof Change.PutMeshPeer put) {
      in(put.vhost(), vhost -> vhost.putMeshPeer(put));
    } else if (change instanceof Change.AddSubscription add) {
      atPeer(add.vhost(), add.site(), peer -> peer.add(add.subscription()));
    } else if (change instanceof Change.RemoveSubscription remove) {
      atPeer(remove.vhost(), remove.site(), peer -> peer.remove(remove.subscription()));
    } else {
      return false;
    }
    return true;
  }

  private boolean applyToErasures(Change change) {
    if (change instanceof Change.PutErasure put) {
      erasures.put(put.record());
    } else if (change instanceof Change.RemoveErasure remove) {
      erasures.remove(remove.id());
    } else {
      return false;
    }
    queues.listeners.forEach(TopologyListener::erasuresChanged);
    return true;
  }

  private void atPeer(String vhost, String site, Consumer<MeshPeer> change) {
    in(vhost, found -> Optional.ofNullable(found.meshPeer(site)).ifPresent(change));
  }

  private void applyToRoutes(Change change) {
    if (change instanceof Change.AddExchange add) {
      in(add.exchange().vhost(), vhost -> vhost.addExchange(add.exchange(), add.hiddenQueue()));
    } else if (change instanceof Change.RemoveExchange remove) {
      in(remove.vhost(), vhost -> removeExchange(vhost, remove));
    } else if (change instanceof Change.AddQueue add) {
      in(add.queue().vhost(), vhost -> vhost.addQueue(add.queue()));
    } else if (change instanceof Change.RemoveQueue remove) {
      Queue queue = queue(remove.id());
      if (queue != null) {
        in(queue.definition().vhost(), vhost -> vhost.remove(queue));
      }
    } else if (change instanceof Change.PauseQueue pause) {
      queues.pause(pause);
    } else if (change instanceof Change.SetQueueArguments set) {
      Queue queue = queue(set.id());
      if (queue != null && queue.definition().arguments().equals(set.former())) {
        setArguments(set.id(), set.arguments());
      }
    } else if (change instanceof Change.MoveQueue move) {
      queues.begin(move);
    } else if (change instanceof Change.AdvanceMove advance) {
      queues.advance(advance);
    } else if (change instanceof Change.AddBinding add) {
      in(add.binding().vhost(), vhost -> vhost.bind(add.binding()));
    } else if (change instanceof Change.RemoveBinding remove) {
      in(remove.binding().vhost(), vhost -> vhost.unbind(remove.binding()));
    } else if (change instanceof Change.DropTransient) {
      vhosts.values().forEach(vhost -> vhost.removeIf(target -> !target.outlivesRestart()));
    } else {
      throw new IllegalArgumentException("no rule for " + change.getClass().getSimpleName());
    }
  }

  private void setArguments(long id, FieldTable arguments) {
    Queue queue = queue(id);
    if (queue != null && !queue.definition().arguments().equals(arguments)) {
      in(queue.definition().vhost(), vhost -> queue.setArguments(arguments, vhost.policies()));
      queues.define(queue);
    }
  }

  private static void removeExchange(VirtualHost vhost, Change.RemoveExchange remove) {
    Exchange exchange = vhost.exchange(remove.name());
    if (exchange != null && (!remove.ifUnused() || exchange.outbound.isEmpty())) {
      vhost.remove(exchange);
    }
  }

  private void in(String name, Consumer<VirtualHost> change) {
    VirtualHost vhost = vhosts.get(name);
    if (vhost != null) {
      change.accept(vhost);
    }
  }

  /** Whether the change is known to touch only what a restart would drop anyway. */
  public boolean isTransient(Change change) {
    if (change instanceof Change.AddQueue add) {
      return !add.queue().outlivesRestart();
    } else if (change instanceof Change.AddExchange add) {
      return !add.exchange().durable();
    } else if (change instanceof Change.RemoveQueue remove) {
      return isTransient(queue(remove.id()));
    } else if (change instanceof Change.AddBinding add) {
      VirtualHost vhost = vhost(add.binding().vhost());
      return vhost != null
          && (isTransient(vhost.exchange(add.binding().source()))
              || isTransient(vhost.destinationOf(add.binding())));
    }
    return false;
  }

  private static boolean isTransient(@Nullable BindingTarget target) {
    return target != null && !target.outlivesRestart();
  }

  /**
   * Replaces the topology with the one that these changes build, as when a node installs a
   * snapshot. Objects that remain are kept, since sessions refer to them.
   */
  public synchronized void replaceWith(List<Change> described) {
    apply(TopologyDiff.removals(TopologyDescription.of(this), described));
    apply(described);
    for (QueueDefinition queue : described.stream().flatMap(Change::addedQueue).toList()) {
      setArguments(queue.id(), queue.arguments());
      queues.relocate(queue);
    }
    version.incrementAndGet();
  }
}
