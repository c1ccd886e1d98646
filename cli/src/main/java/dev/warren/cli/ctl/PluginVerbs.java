package dev.warren.cli.ctl;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;

/**
 * The commands of rabbitmq-plugins. What these plugins do is built in and always on. The names that
 * a script has enabled are kept in RabbitMQ's file all the same, so that it finds them next time.
 */
final class PluginVerbs {
  static final List<Verb> ALL =
      List.of(
          new Verb("plugins list [pattern]", PluginVerbs::list),
          new Verb("plugins enable <plugin> [plugin...]", call -> enable(call, enabled())),
          new Verb("plugins set [plugin...]", call -> enable(call, new TreeSet<>())),
          new Verb("plugins disable <plugin> [plugin...]", PluginVerbs::disable),
          new Verb("plugins is_enabled <plugin> [plugin...]", PluginVerbs::isEnabled));

  private static final List<String> BUILT_IN = Monitoring.RABBITMQ_PLUGINS;

  private PluginVerbs() {}

  private static void list(Call call) throws IOException {
    String pattern = call.arguments.isEmpty() ? ".*" : call.argument(0);
    call.announce("Listing plugins with pattern " + Call.quoted(pattern));
    SortedSet<String> enabled = enabled();
    List<String> lacking = lacking(enabled);
    if (!lacking.isEmpty()) {
      Terminal.note(
          "Warning: " + file() + " names plugins that Warren lacks: " + String.join(", ", lacking));
    }
    if (!call.minimal) {
      call.output.inform(" Configured: E = explicitly enabled; e = implicitly enabled");
      call.output.inform(" | Status: * = built in");
      call.output.inform(" |/");
    }
    List<String> lines = new ArrayList<>();
    ObjectNode json =
        Json.object().put("status", "running").put("format", call.minimal ? "minimal" : "normal");
    ArrayNode plugins = json.putArray("plugins");
    String version = Monitoring.RABBITMQ_VERSION;
    for (String name : BUILT_IN.stream().filter(matching(pattern)).toList()) {
      boolean explicit = enabled.contains(name);
      if (explicit || !call.explicitOnly) {
        lines.add(
            call.minimal ? name : "[%s*] %-33s %s".formatted(explicit ? "E" : "e", name, version));
        plugins
            .addObject()
            .put("enabled", explicit ? "enabled" : "implicit")
            .put("name", name)
            .put("running", true)
            .put("version", version)
            .put("running_version", version);
      }
    }
    call.output.result(lines, json);
  }

  private static Predicate<String> matching(String pattern) {
    try {
      return Pattern.compile(pattern).asPredicate();
    } catch (PatternSyntaxException e) {
      throw new CtlFailure(
          CtlFailure.USAGE, "the pattern is not a regular expression: " + e.getDescription());
    }
  }

  private static void enable(Call call, SortedSet<String> enabled) throws IOException {
    requireBuiltIn(call, CtlFailure.SOFTWARE);
    enabled.addAll(call.arguments);
    save(call, enabled);
  }

  private static void disable(Call call) throws IOException {
    SortedSet<String> enabled = enabled();
    enabled.removeAll(call.arguments);
    save(call, enabled);
    call.arguments.stream()
        .filter(BUILT_IN::contains)
        .forEach(
            name ->
                Terminal.note(
                    "Warning: "
                        + name
                        + " is built in, and keeps working. Only settings close a port"));
  }

  private static void isEnabled(Call call) {
    requireBuiltIn(call, CtlFailure.UNAVAILABLE);
    call.output.passed(
        call.arguments.size() == 1
            ? "Plugin " + call.argument(0) + " is enabled"
            : "Plugins " + String.join(", ", call.arguments) + " are enabled",
        Output.ok());
  }

  private static void requireBuiltIn(Call call, int code) {
    List<String> lacking = lacking(call.arguments);
    if (!lacking.isEmpty()) {
      throw new CtlFailure(
          code, "Warren has no plugins, and nothing built in for " + String.join(", ", lacking));
    }
  }

  private static List<String> lacking(Collection<String> names) {
    return names.stream().filter(name -> !BUILT_IN.contains(name)).toList();
  }

  private static Path file() {
    String given = System.getenv().getOrDefault("RABBITMQ_ENABLED_PLUGINS_FILE", "").strip();
    return Path.of(given.isEmpty() ? "/etc/warren/enabled_plugins" : given);
  }

  /** The file holds one Erlang list of atoms, and perhaps comments. */
  private static SortedSet<String> enabled() throws IOException {
    String text = Files.exists(file()) ? Files.readString(file()).replaceAll("%.*", "") : "";
    return Pattern.compile("\\w+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static void save(Call call, SortedSet<String> enabled) throws IOException {
    if (!enabled.equals(enabled())) {
      Files.writeString(file(), "[" + String.join(",", enabled) + "].\n");
    }
    call.output.inform("The following plugins have been configured:");
    enabled.forEach(name -> call.output.inform("  " + name));
    call.output.result(List.of(), Json.object().set("set", Json.MAPPER.valueToTree(enabled)));
  }
}
