package dev.warren.cli.ctl;

import dev.warren.cli.api.CommandFailure;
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
              NodeVerbs.ALL)
          .flatMap(List::stream)
          .toList();

  @Mixin private final Call call = new Call();

  @Override
  public Integer call() throws IOException {
    try {
      run();
      return ExitCode.OK;
    } catch (CtlFailure exit) {
      return report(exit, exit.code);
    } catch (CommandFailure failure) {
      return report(failure, CtlFailure.codeOf(failure));
    }
  }

  private void run() throws IOException {
    if (call.verb.equals("help")) {
      List<Verb> shown = call.arguments.isEmpty() ? VERBS : List.of(named(call.argument(0)));
      shown.forEach(verb -> Terminal.say(verb.usage()));
      return;
    }
    Verb verb = named(call.verb);
    if (!verb.takes(call.arguments.size())) {
      throw new CtlFailure(CtlFailure.USAGE, "Usage: warren ctl " + verb.usage());
    }
    verb.action().run(call);
  }

  private static Verb named(String name) {
    return VERBS.stream()
        .filter(verb -> verb.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new CtlFailure(
                    CtlFailure.USAGE,
                    "Command '" + name + "' not found. 'warren ctl help' lists them."));
  }

  private static int report(RuntimeException failure, int code) {
    Terminal.note("Error:");
    Terminal.note(String.valueOf(failure.getMessage()));
    return code;
  }
}
