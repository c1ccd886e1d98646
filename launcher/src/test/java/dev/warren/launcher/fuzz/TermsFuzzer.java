package dev.warren.launcher.fuzz;

import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * As {@link SettingsFuzzer}, for Erlang terms and their shovels. Those can name no file to read.
 */
public final class TermsFuzzer {
  private TermsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    SettingsFuzzer.check("rabbitmq.config", new String(input, StandardCharsets.ISO_8859_1));
  }
}
