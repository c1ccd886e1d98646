package dev.warren.cli.ctl;

import static dev.warren.cli.ctl.Call.quoted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.PasswordHash;
import dev.warren.cli.api.Accounts;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Prompts;
import java.io.IOException;
import java.util.List;

/** The rabbitmqctl commands for users and their limits. */
final class UserVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("add_user <username> [password]", UserVerbs::add),
          new Verb("delete_user <username>", UserVerbs::delete),
          new Verb("change_password <username> [password]", UserVerbs::changePassword),
          new Verb("clear_password <username>", UserVerbs::clearPassword),
          new Verb("authenticate_user <username> [password]", UserVerbs::authenticate),
          new Verb("clear_auth_backend_cache", UserVerbs::clearCache),
          new Verb("hash_password [password]", UserVerbs::hash),
          new Verb("set_user_tags <username> [tag...]", UserVerbs::setTags),
          new Verb("list_users", UserVerbs::list),
          new Verb("set_user_limits <username> <definition>", UserVerbs::setLimits),
          new Verb("clear_user_limits <username> <limit|all>", UserVerbs::clearLimits),
          new Verb("list_user_limits", UserVerbs::listLimits));

  private UserVerbs() {}

  private static void add(Call call) throws IOException {
    String user = call.argument(0);
    call.announce("Adding user " + quoted(user));
    ObjectNode secret =
        Json.object().put(call.preHashed ? "password_hash" : "password", password(call));
    if (!new Accounts(call.api()).add(user, secret, List.of())) {
      throw new CtlFailure(CtlFailure.SOFTWARE, "User " + quoted(user) + " already exists");
    }
    call.output.inform(
        "Done. Don't forget to grant the user permissions to some virtual hosts!"
            + " See 'warren ctl help set_permissions' to learn more.");
  }

  private static void clearCache(Call call) {
    call.announce("Clearing the cache of logins on every node");
    call.api().delete(ApiPath.of("auth", "cache"));
  }

  private static void delete(Call call) {
    call.announce("Deleting user " + quoted(call.argument(0)));
    call.api().deleteIfPresent(ApiPath.of("users", call.argument(0)));
  }

  private static void changePassword(Call call) throws IOException {
    String user = call.argument(0);
    call.announce("Changing password for user " + quoted(user));
    call.requireUser(user);
    new Accounts(call.api()).setPassword(user, password(call));
  }

  private static void clearPassword(Call call) {
    String user = call.argument(0);
    call.announce("Clearing password for user " + quoted(user));
    call.requireUser(user);
    new Accounts(call.api()).clearPassword(user);
  }

  private static void authenticate(Call call) throws IOException {
    String user = call.argument(0);
    call.announce("Authenticating user " + quoted(user));
    JsonNode answer =
        call.api()
            .post(
                ApiPath.of("users", user, "authenticate"),
                Json.object().put("password", password(call)));
    if (!answer.path("valid").asBoolean()) {
      throw new CtlFailure(
          CtlFailure.DATA_ERROR, "Error: failed to authenticate user " + quoted(user));
    }
    call.output.inform("Success");
  }

  /** Makes the SHA-256 hash that a definitions file assumes where it names no algorithm. */
  private static void hash(Call call) throws IOException {
    String password = call.arguments.isEmpty() ? Prompts.password("Password") : call.argument(0);
    call.output.inform("Will hash password");
    String hash = PasswordHash.of(PasswordHash.Algorithm.SHA256, password).base64();
    call.output.result(List.of(hash), Output.ok().put("value", hash));
  }

  private static void setTags(Call call) {
    String user = call.argument(0);
    List<String> tags = call.arguments.subList(1, call.arguments.size());
    call.announce("Setting tags for user " + quoted(user) + " to " + tags);
    call.requireUser(user);
    new Accounts(call.api()).setTags(user, tags);
  }

  private static void list(Call call) {
    call.announce("Listing users");
    call.output.rows(
        call.api().get(ApiPath.of("users")),
        Fields.plain("tags").renamed("user", "name"),
        List.of("user", "tags"));
  }

  private static void setLimits(Call call) {
    String user = call.argument(0);
    call.announce(
        "Setting user limits to " + quoted(call.argument(1)) + " for user " + quoted(user));
    call.requireUser(user);
    new Limits(call, "user", user).set(call.argument(1));
  }

  private static void clearLimits(Call call) {
    String user = call.argument(0);
    String limit = call.argument(1);
    String what = limit.equals("all") ? "all limits" : quoted(limit) + " limit";
    call.announce("Clearing " + what + " for user " + quoted(user));
    call.requireUser(user);
    new Limits(call, "user", user).clear(name -> limit.equals("all") || limit.equals(name));
  }

  private static void listLimits(Call call) {
    new Limits(call, "user", call.user == null ? "guest" : call.user).list();
  }

  private static String password(Call call) throws IOException {
    return call.arguments.size() > 1 ? call.argument(1) : Prompts.password("Password");
  }
}
