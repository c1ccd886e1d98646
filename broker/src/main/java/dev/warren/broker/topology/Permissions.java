package dev.warren.broker.topology;

import dev.warren.broker.access.Grant;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The users' permissions and topic permissions in one virtual host. */
public final class Permissions {
  private record Compiled<P>(P source, Grant grant) {}

  private record TopicKey(String user, String exchange) {}

  private final Map<String, Compiled<Permission>> byUser = new ConcurrentHashMap<>();
  private final Map<TopicKey, Compiled<TopicPermission>> byTopic = new ConcurrentHashMap<>();

  Permissions() {}

  /** Returns null if the user may not enter the virtual host. */
  public @Nullable Grant of(String user) {
    Compiled<Permission> found = byUser.get(user);
    return found == null ? null : found.grant;
  }

  /** Returns null if the user's routing keys on this exchange are not restricted. */
  public @Nullable Grant ofTopic(String user, String exchange) {
    Compiled<TopicPermission> found =
        byTopic.isEmpty() ? null : byTopic.get(new TopicKey(user, exchange));
    return found == null ? null : found.grant;
  }

  public List<Permission> all() {
    return byUser.values().stream().map(Compiled::source).toList();
  }

  public List<TopicPermission> allTopics() {
    return byTopic.values().stream().map(Compiled::source).toList();
  }

  void put(Permission permission) {
    byUser.put(permission.user(), new Compiled<>(permission, Grant.of(permission)));
  }

  void put(TopicPermission permission) {
    byTopic.put(
        new TopicKey(permission.user(), permission.exchange()),
        new Compiled<>(permission, Grant.of(permission)));
  }

  void remove(String user) {
    byUser.remove(user);
  }

  void removeTopic(String user, String exchange) {
    byTopic.remove(new TopicKey(user, exchange));
  }

  void forget(String user) {
    remove(user);
    byTopic.keySet().removeIf(key -> key.user.equals(user));
  }
}
