package dev.warren.cli.ctl;

import java.io.IOException;
import java.util.List;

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
    return words().get(0);
  }

  boolean takes(int arguments) {
    long needed = words().stream().filter(word -> word.startsWith("<")).count();
    return arguments >= needed && (arguments < words().size() || usage.endsWith("...]"));
  }

  private List<String> words() {
    return List.of(usage.split(" "));
  }
}
