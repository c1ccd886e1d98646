package dev.warren.cli.command;

import static picocli.CommandLine.ScopeType.INHERIT;

import dev.warren.cli.api.ApiPath;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A group of commands on things that live in a virtual host. */
abstract class VhostCommand extends ApiCommand {
  @Option(
      names = {"-p", "--vhost"},
      paramLabel = "NAME",
      scope = INHERIT,
      description = "The virtual host. Without it a list covers all, and other commands use /.")
  @Nullable String chosenVhost;

  final String vhost() {
    return Objects.requireNonNullElse(chosenVhost, "/");
  }

  /** Returns the path of a list, below {@code vhosts/NAME} if a virtual host was chosen. */
  final ApiPath within(String things) {
    return chosenVhost == null ? ApiPath.of(things) : ApiPath.of("vhosts", chosenVhost, things);
  }

  /** Returns a phrase such as {@code queue 'a' in vhost '/'}. */
  final String describe(String kind, String name) {
    return kind + " '" + name + "' in vhost '" + vhost() + "'";
  }
}
