package dev.warren.cli.terminal;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Makes text safe to print as part of one line, whoever wrote it. */
public final class OneLine {
  private OneLine() {}

  /** Escapes whatever could end the line, steer a terminal or reorder what is shown. */
  public static String of(String text) {
    StringBuilder line = new StringBuilder(text.length());
    text.codePoints().forEach(character -> append(line, character));
    return line.toString();
  }

  /** Returns a stack trace on one line. It must still be escaped by {@link #of}. */
  public static String trace(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString().strip().replaceAll("\\R(\t+|(?=Caused by: ))", " ");
  }

  private static void append(StringBuilder line, int character) {
    switch (character) {
      case '\n' -> line.append("\\n");
      case '\r' -> line.append("\\r");
      case '\t' -> line.append("\\t");
      default -> {
        if (isVisible(character)) {
          line.appendCodePoint(character);
        } else {
          line.append(String.format("\\u%04x", character));
        }
      }
    }
  }

  private static boolean isVisible(int character) {
    int type = Character.getType(character);
    return type != Character.CONTROL
        && type != Character.FORMAT
        && type != Character.LINE_SEPARATOR
        && type != Character.PARAGRAPH_SEPARATOR;
  }
}
