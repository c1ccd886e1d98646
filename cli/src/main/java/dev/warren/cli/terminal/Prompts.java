package dev.warren.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Locale;

/** Asks for confirmations and passwords at the terminal. */
@SuppressWarnings("SystemConsoleNull") // It is null with -Djdk.console=java.base, which we set.
public final class Prompts {
  private Prompts() {}

  public static boolean isAtTerminal() {
    return System.console() != null;
  }

  /**
   * Asks a yes-or-no question. Without a terminal the answer is yes, so that scripts do not hang.
   */
  public static boolean agrees(String question) {
    Console console = System.console();
    if (console == null) {
      return true;
    }
    String answer = console.readLine("%s [y/N] ", OneLine.of(question));
    return answer != null && answer.strip().toLowerCase(Locale.ROOT).matches("y|yes");
  }

  /** Asks without an echo or, in a script, takes the first line of standard input. */
  public static String password(String prompt) throws IOException {
    Console console = System.console();
    if (console == null) {
      return passwordIn(System.in, "standard input");
    }
    char[] typed = console.readPassword("%s: ", OneLine.of(prompt));
    if (typed == null || typed.length == 0) {
      throw new IOException("no password was typed");
    }
    return new String(typed);
  }

  /** Asks twice at a terminal. */
  public static String newPassword(String user) throws IOException {
    String password = password("New password for " + user);
    if (isAtTerminal() && !password.equals(password("The same again"))) {
      throw new IOException("the two passwords differ");
    }
    return password;
  }

  /** Returns the first line that is not blank, without a byte order mark or spaces around it. */
  public static String passwordIn(InputStream in, String source) throws IOException {
    return new BufferedReader(new InputStreamReader(in, UTF_8))
        .lines()
        .map(line -> line.replace("\uFEFF", "").strip())
        .filter(line -> !line.isEmpty())
        .findFirst()
        .orElseThrow(() -> new IOException("no password in " + source));
  }
}
