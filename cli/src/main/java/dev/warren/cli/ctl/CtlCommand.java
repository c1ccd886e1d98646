package dev.warren.cli.ctl;

import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "ctl",
    description = "Run a rabbitmqctl command. 'warren ctl help' lists them.",
    exitCodeOnInvalidInput = CtlFailure.USAGE)
public final class CtlCommand implements Callable<Integer> {
  private static final List<Verb> VERBS =
      Stream.of(
              UserVerbs.ALL,
              VhostVerbs.ALL,
              PermissionVerbs.ALL,
              FederationVerbs.ALL,
              ParameterVerbs.ALL,
              QueueVerbs.ALL,
              ConnectionVerbs.ALL,
              ShovelVerbs.ALL,
              NodeVerbs.ALL,
              StatusVerbs.ALL,
              CheckVerbs.ALL,
              UpgradeVerbs.ALL,
              PluginVerbs.ALL)
          .flatMap(List::stream)
          .toList();

  @Mixin private final Call call = new Call();

  @Override
  public Integer call() throws IOException {
    try {
      run();
      return ExitCode.OK;
    } catch (CtlFailure exit) {
      return report(exit, exit.code, exit.isFinding);
    } catch (CommandFailure failure) {
      return report(failure, CtlFailure.codeOf(failure), false);
    }
  }

  private void run() throws IOException {
    if (call.verb.equals("help")) {
      List<Verb> shown = call.arguments.isEmpty() ? VERBS : List.of(named(call.argument(0)));
      shown.forEach(verb -> Terminal.say(verb.usage()));
      return;
    }
    if (call.verb.equals("plugins") && !call.arguments.isEmpty()) {
      call.verb += " " + call.arguments.remove(0);
    }
    Verb verb = named(call.verb);
    if (!verb.takes(call.arguments.size())) {
      throw new CtlFailure(CtlFailure.USAGE, "Usage: warren ctl " + verb.usage());
    }
    call.refuseForeignNode();
    verb.action().run(call);
    if (call.output.owesJson()) {
      call.output.value(Json.object().put("node", call.cluster().target()).put("result", "ok"));
    }
  }

  private static Verb named(String name) {
    return VERBS.stream()
        .filter(verb -> verb.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new CtlFailure(
                    CtlFailure.USAGE, "Command '" + name + "' not found. " + advice(name)));
  }

  private static String advice(String unknown) {
    return switch (unknown) {
      case "stop", "shutdown", "stop_app", "start_app" ->
          "Stop Warren with SIGTERM, or close it to clients with 'drain'.";
      case "join_cluster", "reset", "force_reset" ->
          "A node with an empty data directory joins the cluster that its settings name.";
      case "force_boot" ->
          "A majority starts in any order. Without one, see 'warren recover-cluster'.";
      case "set_log_level", "set_vm_memory_high_watermark", "set_disk_free_limit" ->
          "Change this in the settings file.";
      default -> "'warren ctl help' lists them.";
    };
  }

  private int report(RuntimeException failure, int code, boolean isFinding) {
    String message = String.valueOf(failure.getMessage());
    if (call.output.isJson()) {
      Terminal.note(Json.object().put("result", "error").put("message", message).toString());
      return code;
    } else if (!isFinding) {
      Terminal.note("Error:");
    }
    Terminal.note(message);
    return code;
  }
}
