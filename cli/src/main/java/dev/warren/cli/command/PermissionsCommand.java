package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.text;

import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "permissions", description = "Say what users may do in virtual hosts.")
public final class PermissionsCommand extends VhostCommand implements Runnable {
  private static final String PATTERN = "A regular expression: '.*' for all, '' for none.";

  @Override
  @Command(name = "list", description = "List permissions.")
  public void run() {
    list(
        within("permissions"),
        text("VHOST", "vhost"),
        text("USER", "user"),
        text("CONFIGURE", "configure"),
        text("WRITE", "write"),
        text("READ", "read"));
  }

  @Command(name = "set", description = "Let a user configure, write to and read from these names.")
  void set(
      @Parameters(paramLabel = "USER") String user,
      @Parameters(paramLabel = "CONFIGURE", description = PATTERN) String configure,
      @Parameters(paramLabel = "WRITE") String write,
      @Parameters(paramLabel = "READ") String read) {
    api()
        .put(
            ApiPath.of("permissions", vhost(), user),
            Json.object().put("configure", configure).put("write", write).put("read", read));
    done("Set the permissions of " + describe("user", user));
  }

  @Command(name = "clear", description = "Shut a user out of a virtual host.")
  void clear(@Parameters(paramLabel = "USER") String user) {
    api().delete(ApiPath.of("permissions", vhost(), user));
    done("Cleared the permissions of " + describe("user", user));
  }

  @Command(name = "list-topic", description = "List topic permissions.")
  void listTopic() {
    list(
        within("topic-permissions"),
        text("VHOST", "vhost"),
        text("USER", "user"),
        text("EXCHANGE", "exchange"),
        text("WRITE", "write"),
        text("READ", "read"));
  }

  @Command(
      name = "set-topic",
      description = "Hold a user to these routing keys on a topic exchange.")
  void setTopic(
      @Parameters(paramLabel = "USER") String user,
      @Parameters(paramLabel = "EXCHANGE") String exchange,
      @Parameters(paramLabel = "WRITE", description = PATTERN) String write,
      @Parameters(paramLabel = "READ") String read) {
    api()
        .put(
            ApiPath.of("topic-permissions", vhost(), user),
            Json.object().put("exchange", exchange).put("write", write).put("read", read));
    done("Set topic permissions of " + describe("user", user));
  }

  @Command(name = "clear-topic", description = "Lift a user's topic permissions on an exchange.")
  void clearTopic(
      @Parameters(paramLabel = "USER") String user,
      @Parameters(paramLabel = "EXCHANGE") String exchange) {
    api().delete(ApiPath.of("topic-permissions", vhost(), user, exchange));
    done("Cleared topic permissions of " + describe("user", user));
  }
}
