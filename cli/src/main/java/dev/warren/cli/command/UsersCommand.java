package dev.warren.cli.command;

import static dev.warren.cli.terminal.Column.text;

import dev.warren.cli.api.Accounts;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Prompts;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "users", description = "List, add, change and delete users.")
public final class UsersCommand extends ApiCommand implements Runnable {
  private static final String TAGS = "administrator, monitoring, policymaker or management.";

  @Override
  @Command(name = "list", description = "List users with their tags and limits.")
  public void run() {
    list(ApiPath.of("users"), text("NAME", "name"), text("TAGS", "tags"), text("LIMITS", "limits"));
  }

  @Command(name = "add", description = "Add a user. The password is asked for, or piped in.")
  void add(
      @Parameters(index = "0", paramLabel = "USER") String name,
      @Parameters(index = "1..*", paramLabel = "TAG", description = TAGS)
          @Nullable List<String> tags)
      throws IOException {
    Accounts accounts = new Accounts(api());
    if (!accounts.add(
        name, Json.object().put("password", Prompts.newPassword(name)), orNone(tags))) {
      throw new CommandFailure(CommandFailure.Kind.REFUSED, "user '" + name + "' already exists");
    }
    done("Added user '" + name + "'. 'warren permissions set' lets it into a vhost");
  }

  @Command(name = "set-password", description = "Change a password. It is asked for, or piped in.")
  void setPassword(@Parameters(paramLabel = "USER") String name) throws IOException {
    new Accounts(api()).setPassword(name, Prompts.newPassword(name));
    done("Changed the password of user '" + name + "'");
  }

  @Command(name = "clear-password", description = "Let a user in by certificate only.")
  void clearPassword(@Parameters(paramLabel = "USER") String name) {
    new Accounts(api()).clearPassword(name);
    done("Cleared the password of user '" + name + "'");
  }

  @Command(name = "set-tags", description = "Replace a user's tags.")
  void setTags(
      @Parameters(index = "0", paramLabel = "USER") String name,
      @Parameters(index = "1..*", paramLabel = "TAG", description = TAGS)
          @Nullable List<String> tags) {
    new Accounts(api()).setTags(name, orNone(tags));
    done("Set the tags of user '" + name + "' to " + orNone(tags));
  }

  @Command(name = "set-limit", description = "Limit a user's connections or channels.")
  void setLimit(
      @Parameters(paramLabel = "USER") String name,
      @Parameters(paramLabel = "LIMIT", description = "max-connections or max-channels.")
          String limit,
      @Parameters(paramLabel = "N") long value) {
    api().put(ApiPath.of("user-limits", name, limit), Json.object().put("value", value));
    done("Set " + limit + " of user '" + name + "' to " + value);
  }

  @Command(name = "clear-limit", description = "Lift a limit.")
  void clearLimit(
      @Parameters(paramLabel = "USER") String name,
      @Parameters(paramLabel = "LIMIT") String limit) {
    api().delete(ApiPath.of("user-limits", name, limit));
    done("Cleared " + limit + " of user '" + name + "'");
  }

  @Command(name = "delete", description = "Delete a user, and close its connections.")
  void delete(@Parameters(paramLabel = "USER") String name, @Mixin Confirmation confirmation) {
    confirmation.require("Delete user '" + name + "'?");
    api().delete(ApiPath.of("users", name));
    done("Deleted user '" + name + "'");
  }

  private static List<String> orNone(@Nullable List<String> tags) {
    return Objects.requireNonNullElse(tags, List.of());
  }
}
