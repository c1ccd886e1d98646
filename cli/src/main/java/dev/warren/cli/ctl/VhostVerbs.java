package dev.warren.cli.ctl;

import static dev.warren.cli.ctl.Call.quoted;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.cli.command.VhostsCommand;
import java.util.List;

/** The rabbitmqctl commands for virtual hosts and their limits. */
final class VhostVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("add_vhost <vhost>", VhostVerbs::add),
          new Verb("update_vhost_metadata <vhost>", VhostVerbs::update),
          new Verb("delete_vhost <vhost>", VhostVerbs::delete),
          new Verb("enable_vhost_deletion_protection <vhost>", VhostVerbs::protect),
          new Verb("disable_vhost_deletion_protection <vhost>", VhostVerbs::unprotect),
          new Verb("list_vhosts [column...]", VhostVerbs::list),
          new Verb("trace_on", call -> trace(call, "Starting", "enabled", true)),
          new Verb("trace_off", call -> trace(call, "Stopping", "disabled", false)),
          new Verb("set_vhost_limits <definition>", VhostVerbs::setLimits),
          new Verb("clear_vhost_limits", VhostVerbs::clearLimits),
          new Verb("list_vhost_limits", call -> limits(call).list()));

  private VhostVerbs() {}

  private static void add(Call call) {
    call.announce("Adding vhost " + quoted(call.argument(0)));
    call.api().put(ApiPath.of("vhosts", call.argument(0)), call.vhostMetadata.json());
  }

  private static void update(Call call) {
    call.announce("Updating metadata of vhost " + quoted(call.argument(0)));
    ApiPath vhost = ApiPath.of("vhosts", call.argument(0));
    if (call.api().find(vhost).isEmpty()) {
      throw missing(call.argument(0));
    }
    call.api().put(vhost, call.vhostMetadata.json());
  }

  private static void delete(Call call) {
    call.announce("Deleting vhost " + quoted(call.argument(0)));
    if (!call.api().deleteIfPresent(ApiPath.of("vhosts", call.argument(0)))) {
      throw missing(call.argument(0));
    }
  }

  private static void protect(Call call) {
    call.announce("Protecting vhost " + quoted(call.argument(0)) + " from deletion");
    call.api().post(VhostsCommand.protection(call.argument(0)), Json.object());
  }

  private static void unprotect(Call call) {
    call.announce("Removing deletion protection from vhost " + quoted(call.argument(0)));
    call.api().delete(VhostsCommand.protection(call.argument(0)));
  }

  private static void trace(Call call, String doing, String done, boolean on) {
    call.announce(doing + " tracing" + call.forVhost());
    ApiPath vhost = ApiPath.of("vhosts", call.vhost);
    if (call.api().find(vhost).isEmpty()) {
      throw missing(call.vhost);
    }
    call.api().put(vhost, Json.object().put("tracing", on));
    call.output.inform("Trace " + done + " for vhost " + call.vhost);
  }

  private static void list(Call call) {
    call.announce("Listing vhosts");
    call.output.rows(
        call.api().get(ApiPath.of("vhosts")),
        Fields.plain(
            "name description tags default_queue_type tracing cluster_state protected_from_deletion"),
        call.columns("name"));
  }

  private static void setLimits(Call call) {
    String definition = call.argument(0);
    call.announce("Setting vhost limits to " + quoted(definition) + call.forVhost());
    limits(call).set(definition);
    // Unlike a user's limits, these replace the earlier ones.
    JsonNode kept = Json.parse("the definition", definition);
    limits(call).clear(name -> !kept.has(name));
  }

  private static void clearLimits(Call call) {
    call.announce("Clearing vhost " + quoted(call.vhost) + " limits");
    limits(call).clear(name -> true);
  }

  private static Limits limits(Call call) {
    return new Limits(call, "vhost", call.vhost);
  }

  private static CtlFailure missing(String vhost) {
    return new CtlFailure(CtlFailure.DATA_ERROR, "Virtual host '" + vhost + "' does not exist");
  }
}
