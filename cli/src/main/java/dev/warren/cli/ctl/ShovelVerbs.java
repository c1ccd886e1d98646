package dev.warren.cli.ctl;

import static dev.warren.cli.ctl.Call.quoted;

import dev.warren.cli.api.ApiPath;
import java.util.List;

/** The commands of RabbitMQ's shovel plugin. */
final class ShovelVerbs {
  private static final String COLUMNS =
      "name vhost type state src_uri src_queue dest_uri dest_queue dest_exchange reason";

  static final List<Verb> ALL =
      List.of(
          new Verb("shovel_status", ShovelVerbs::status),
          new Verb("restart_shovel <name>", call -> end(call, "Restarting", true)),
          new Verb("delete_shovel <name>", call -> end(call, "Deleting", false)));

  private ShovelVerbs() {}

  private static void status(Call call) {
    call.announce("Shovel status");
    call.output.rows(call.api().get(ApiPath.of("shovels")), COLUMNS);
  }

  private static void end(Call call, String doing, boolean restart) {
    String name = call.argument(0);
    call.announce(doing + " shovel " + quoted(name) + call.inVhost());
    ApiPath path = ApiPath.of("shovels", "vhost", call.vhost, name, restart ? "restart" : null);
    if (!call.api().deleteIfPresent(path)) {
      throw new CtlFailure(
          CtlFailure.UNAVAILABLE, "Shovel " + quoted(name) + " was not found" + call.inVhost());
    }
  }
}
