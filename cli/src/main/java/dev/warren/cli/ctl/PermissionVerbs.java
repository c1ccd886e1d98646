package dev.warren.cli.ctl;

import static dev.warren.cli.ctl.Call.quoted;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.util.List;

/** The rabbitmqctl commands for permissions and topic permissions. */
final class PermissionVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("set_permissions <username> <conf> <write> <read>", PermissionVerbs::set),
          new Verb(
              "set_permissions_globally <username> <conf> <write> <read>",
              PermissionVerbs::setGlobally),
          new Verb("clear_permissions <username>", PermissionVerbs::clear),
          new Verb("list_permissions", PermissionVerbs::list),
          new Verb("list_user_permissions <username>", PermissionVerbs::listOfUser),
          new Verb(
              "set_topic_permissions <username> <exchange> <write> <read>",
              PermissionVerbs::setTopic),
          new Verb("clear_topic_permissions <username> [exchange]", PermissionVerbs::clearTopic),
          new Verb("list_topic_permissions", PermissionVerbs::listTopic),
          new Verb("list_user_topic_permissions <username>", PermissionVerbs::listTopicOfUser));

  private PermissionVerbs() {}

  private static void set(Call call) {
    call.announce("Setting permissions" + forUser(call) + call.inVhost());
    requireUserAndVhost(call);
    grant(call, call.vhost);
  }

  private static void setGlobally(Call call) {
    call.announce("Setting permissions" + forUser(call) + " in all virtual hosts");
    call.requireUser(call.argument(0));
    call.api().get(ApiPath.of("vhosts")).forEach(vhost -> grant(call, vhost.path("name").asText()));
  }

  private static void grant(Call call, String vhost) {
    call.api()
        .put(
            ApiPath.of("permissions", vhost, call.argument(0)),
            writeAndRead(call).put("configure", call.argument(1)));
  }

  private static void clear(Call call) {
    call.announce("Clearing permissions" + forUser(call) + call.inVhost());
    requireUserAndVhost(call);
    call.api().deleteIfPresent(ApiPath.of("permissions", call.vhost, call.argument(0)));
  }

  private static void list(Call call) {
    call.announce("Listing permissions" + call.forVhost());
    call.output.rows(
        call.api().get(ApiPath.of("vhosts", call.vhost, "permissions")),
        "user configure write read");
  }

  private static void listOfUser(Call call) {
    call.announce("Listing permissions" + forUser(call));
    call.output.rows(
        call.api().get(ApiPath.of("users", call.argument(0), "permissions")),
        "vhost configure write read");
  }

  private static void setTopic(Call call) {
    call.announce(
        "Setting topic permissions on "
            + quoted(call.argument(1))
            + forUser(call)
            + call.inVhost());
    requireUserAndVhost(call);
    call.api()
        .put(
            ApiPath.of("topic-permissions", call.vhost, call.argument(0)),
            writeAndRead(call).put("exchange", call.argument(1)));
  }

  private static void clearTopic(Call call) {
    String exchange = call.arguments.size() > 1 ? call.argument(1) : null;
    String on = exchange == null ? "" : " on " + quoted(exchange);
    call.announce("Clearing topic permissions" + on + forUser(call) + call.inVhost());
    requireUserAndVhost(call);
    call.api()
        .deleteIfPresent(ApiPath.of("topic-permissions", call.vhost, call.argument(0), exchange));
  }

  private static void listTopic(Call call) {
    call.announce("Listing topic permissions" + call.forVhost());
    call.output.rows(
        call.api().get(ApiPath.of("vhosts", call.vhost, "topic-permissions")),
        "user exchange write read");
  }

  private static void listTopicOfUser(Call call) {
    call.announce("Listing topic permissions" + forUser(call));
    // rabbitmqctl gives this one list no headers.
    call.output.noHeaders = true;
    call.output.rows(
        call.api().get(ApiPath.of("users", call.argument(0), "topic-permissions")),
        "vhost exchange write read");
  }

  private static void requireUserAndVhost(Call call) {
    call.requireUser(call.argument(0));
    if (call.api().find(ApiPath.of("vhosts", call.vhost)).isEmpty()) {
      throw new CtlFailure(
          CtlFailure.UNAVAILABLE, "Virtual host " + call.vhost + " does not exist");
    }
  }

  private static ObjectNode writeAndRead(Call call) {
    return Json.object().put("write", call.argument(2)).put("read", call.argument(3));
  }

  private static String forUser(Call call) {
    return " for user " + quoted(call.argument(0));
  }
}
