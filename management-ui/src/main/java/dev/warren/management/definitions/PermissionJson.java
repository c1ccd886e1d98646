package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;

/** Reads and writes the JSON of permissions and topic permissions. */
public final class PermissionJson {
  private PermissionJson() {}

  public static Permission read(String vhost, String user, Fields entry) {
    return new Permission(
        vhost, user, entry.pattern("configure"), entry.pattern("write"), entry.pattern("read"));
  }

  public static TopicPermission readTopic(String vhost, String user, Fields entry) {
    String exchange = entry.shortText("exchange");
    var permission =
        new TopicPermission(vhost, user, exchange, entry.text("write"), entry.text("read"));
    entry.pattern("write", permission::expand);
    entry.pattern("read", permission::expand);
    return permission;
  }

  public static ObjectNode write(Permission permission) {
    return holder(permission.user(), permission.vhost())
        .put("configure", permission.configure())
        .put("write", permission.write())
        .put("read", permission.read());
  }

  public static ObjectNode write(TopicPermission permission) {
    return holder(permission.user(), permission.vhost())
        .put("exchange", permission.exchange())
        .put("write", permission.write())
        .put("read", permission.read());
  }

  private static ObjectNode holder(String user, String vhost) {
    return TableJson.NODES.objectNode().put("user", user).put("vhost", vhost);
  }
}
