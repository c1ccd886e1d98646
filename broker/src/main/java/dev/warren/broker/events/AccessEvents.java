package dev.warren.broker.events;

import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Permissions;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueType;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the events of users, virtual hosts and permissions. A change may do nothing, so it compares
 * what is there before and after.
 */
final class AccessEvents {
  private final Topology topology;
  private final BiConsumer<String, Consumer<EventHeaders>> emit;

  AccessEvents(Topology topology, BiConsumer<String, Consumer<EventHeaders>> emit) {
    this.topology = topology;
    this.emit = emit;
  }

  /** Notes what a change may touch, and returns the task that announces its effect afterwards. */
  Runnable before(Change change) {
    if (change instanceof Change.ChangeUsers changed) {
      return all(
          Stream.concat(
              changed.put().stream().map(User::name).distinct().map(this::watchUser),
              changed.removed().stream().map(this::watchRemoval)));
    } else if (change instanceof Change.PutUser put) {
      return watchUser(put.user().name());
    } else if (change instanceof Change.SetUserLimit set) {
      return watchUser(set.user());
    } else if (change instanceof Change.RemoveUser remove) {
      return watchRemoval(remove.user());
    } else if (change instanceof Change.PutVhost put) {
      return watchVhost(put.vhost().name());
    } else if (change instanceof Change.ProtectVhost protect) {
      return watchVhost(protect.vhost());
    } else if (change instanceof Change.SetVhostLimit set) {
      return watchVhost(set.vhost());
    } else if (change instanceof Change.RemoveVhost remove) {
      return watchVhost(remove.vhost());
    } else if (change instanceof Change.RemoveVhostUnlessProtected remove) {
      return watchVhost(remove.vhost());
    } else if (change instanceof Change.PutPermission put) {
      return () -> granted(put.permission());
    } else if (change instanceof Change.PutTopicPermission put) {
      return () -> granted(put.permission());
    } else if (change instanceof Change.RemovePermission remove) {
      return watchPermissions(remove.vhost(), remove.user());
    } else if (change instanceof Change.RemoveTopicPermission remove) {
      return watchPermissions(remove.vhost(), remove.user());
    }
    return () -> {};
  }

  private static Runnable all(Stream<Runnable> tasks) {
    List<Runnable> noted = tasks.toList();
    return () -> noted.forEach(Runnable::run);
  }

  private Runnable watchRemoval(String user) {
    return all(
        Stream.concat(
            topology.vhosts().stream().map(vhost -> watchPermissions(vhost.name(), user)),
            Stream.of(watchUser(user))));
  }

  private Runnable watchUser(String name) {
    User before = topology.user(name);
    return () -> {
      User after = topology.user(name);
      if (after != null) {
        compare(before, after);
      } else if (before != null) {
        named("user.deleted", name);
      }
    };
  }

  private void compare(@Nullable User before, User after) {
    if (before == null) {
      named("user.created", after.name());
    } else if (!before.password().equals(after.password())) {
      named(after.hasPassword() ? "user.password.changed" : "user.password.cleared", after.name());
    }
    if (before == null || !before.tags().equals(after.tags())) {
      emit.accept(
          "user.tags.set", headers -> headers.put("name", after.name()).put("tags", after.tags()));
    }
    compareLimits(
        "user",
        "username",
        after.name(),
        before == null ? FieldTable.EMPTY : before.limits(),
        after.limits());
  }

  private Runnable watchVhost(String name) {
    VirtualHost vhost = topology.vhost(name);
    VhostDefinition before = vhost == null ? null : vhost.definition();
    return () -> {
      VirtualHost now = topology.vhost(name);
      if (now != null) {
        compare(before, now.definition());
      } else if (vhost != null) {
        vhost.permissions().all().forEach(each -> revoked("permission.deleted", name, each.user()));
        named("vhost.deleted", name);
      }
    };
  }

  private void compare(@Nullable VhostDefinition before, VhostDefinition after) {
    if (before == null || !before.withLimits(after.limits()).equals(after)) {
      QueueType type = after.defaultQueueType();
      emit.accept(
          before == null ? "vhost.created" : "vhost.updated",
          headers ->
              headers
                  .put("name", after.name())
                  .put("description", after.description())
                  .put("tags", after.tags())
                  .put("default_queue_type", type == null ? "undefined" : type.wireName())
                  .put("protected_from_deletion", after.protectedFromDeletion())
                  .put("tracing", after.tracing()));
    }
    compareLimits(
        "vhost",
        "vhost",
        after.name(),
        before == null ? FieldTable.EMPTY : before.limits(),
        after.limits());
  }

  private void compareLimits(
      String kind, String ownerHeader, String owner, FieldTable before, FieldTable after) {
    if (!before.equals(after)) {
      emit.accept(
          kind + (after.isEmpty() ? ".limits.cleared" : ".limits.set"),
          headers -> headers.putAll(after).put("name", "limits").put(ownerHeader, owner));
    }
  }

  private void granted(Permission given) {
    if (bothExist(given.vhost(), given.user())) {
      emit.accept(
          "permission.created",
          headers ->
              headers
                  .put("vhost", given.vhost())
                  .put("user", given.user())
                  .put("configure", given.configure())
                  .put("write", given.write())
                  .put("read", given.read()));
    }
  }

  private void granted(TopicPermission given) {
    if (bothExist(given.vhost(), given.user())) {
      emit.accept(
          "topic.permission.created",
          headers ->
              headers
                  .put("vhost", given.vhost())
                  .put("user", given.user())
                  .put("exchange", given.exchange())
                  .put("write", given.write())
                  .put("read", given.read()));
    }
  }

  private boolean bothExist(String vhost, String user) {
    return topology.vhost(vhost) != null && topology.user(user) != null;
  }

  private Runnable watchPermissions(String vhostName, String user) {
    VirtualHost vhost = topology.vhost(vhostName);
    if (vhost == null) {
      return () -> {};
    }
    Permissions permissions = vhost.permissions();
    boolean permitted = permissions.of(user) != null;
    long topics = topicsOf(user, permissions);
    return () -> {
      if (permitted && permissions.of(user) == null) {
        revoked("permission.deleted", vhostName, user);
      }
      if (topicsOf(user, permissions) < topics) {
        revoked("topic.permission.deleted", vhostName, user);
      }
    };
  }

  private static long topicsOf(String user, Permissions permissions) {
    return permissions.allTopics().stream().filter(each -> each.user().equals(user)).count();
  }

  private void revoked(String key, String vhost, String user) {
    emit.accept(key, headers -> headers.put("vhost", vhost).put("user", user));
  }

  private void named(String key, String name) {
    emit.accept(key, headers -> headers.put("name", name));
  }
}
