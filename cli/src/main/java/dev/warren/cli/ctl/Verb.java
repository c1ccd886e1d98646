package dev.warren.cli.ctl;

import java.io.IOException;

/**
 * One of rabbitmqctl's commands.
 *
 * @param usage its name and then its arguments, such as {@code add <needed> [optional] [many...]}
 */
record Verb(String usage, Action action) {
  interface Action {
    void run(Call call) throws IOException;
  }

  String name() {
    return usage.replaceFirst(" [<\\[].*", "");
  }

  boolean takes(int arguments) {
    long needed = usage.chars().filter(character -> character == '<').count();
    long optional = usage.chars().filter(character -> character == '[').count();
    return arguments >= needed && (arguments <= needed + optional || usage.endsWith("...]"));
  }
}
