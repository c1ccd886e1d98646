package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.number;
import static dev.warren.cli.terminal.Column.text;

import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "vhosts", description = "List, add, limit and delete virtual hosts.")
public final class VhostsCommand extends ApiCommand implements Runnable {
  @Override
  @Command(name = "list", description = "List virtual hosts.")
  public void run() {
    list(
        ApiPath.of("vhosts"),
        text("NAME", "name"),
        number("MESSAGES", "messages"),
        text("QUEUE TYPE", "default_queue_type"),
        text("TAGS", "tags"),
        text("DESCRIPTION", "description"));
  }

  @Command(name = "add", description = "Add a virtual host, or change its metadata.")
  void add(@Parameters(paramLabel = "VHOST") String name, @Mixin VhostMetadata metadata) {
    api().put(ApiPath.of("vhosts", name), metadata.json());
    done("Saved vhost '" + name + "'");
  }

  @Command(name = "limits", description = "List the limits of all virtual hosts.")
  void limits() {
    list(ApiPath.of("vhost-limits"), text("VHOST", "vhost"), text("LIMITS", "value"));
  }

  @Command(name = "set-limit", description = "Limit a virtual host's connections or queues.")
  void setLimit(
      @Parameters(paramLabel = "VHOST") String name,
      @Parameters(paramLabel = "LIMIT", description = "max-connections or max-queues.")
          String limit,
      @Parameters(paramLabel = "N") long value) {
    api().put(ApiPath.of("vhost-limits", name, limit), Json.object().put("value", value));
    done("Set " + limit + " of vhost '" + name + "' to " + value);
  }

  @Command(name = "clear-limit", description = "Lift a limit.")
  void clearLimit(
      @Parameters(paramLabel = "VHOST") String name,
      @Parameters(paramLabel = "LIMIT") String limit) {
    api().delete(ApiPath.of("vhost-limits", name, limit));
    done("Cleared " + limit + " of vhost '" + name + "'");
  }

  @Command(name = "protect", description = "Protect a virtual host from deletion.")
  void protect(@Parameters(paramLabel = "VHOST") String name) {
    api().post(protection(name), Json.object());
    done("Protected vhost '" + name + "' from deletion");
  }

  @Command(name = "unprotect", description = "Let a virtual host be deleted again.")
  void unprotect(@Parameters(paramLabel = "VHOST") String name) {
    api().delete(protection(name));
    done("Vhost '" + name + "' can be deleted");
  }

  public static ApiPath protection(String vhost) {
    return ApiPath.of("vhosts", vhost, "deletion", "protection");
  }

  @Command(name = "delete", description = "Delete a virtual host with everything in it.")
  void delete(@Parameters(paramLabel = "VHOST") String name, @Mixin Confirmation confirmation) {
    confirmation.require("Delete vhost '" + name + "' with all its queues and messages?");
    api().delete(ApiPath.of("vhosts", name));
    done("Deleted vhost '" + name + "'");
  }
}
