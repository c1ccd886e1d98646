package dev.warren.launcher;

import dev.warren.broker.json.TableJson;
import dev.warren.cli.terminal.OneLine;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/** Formats each log event as one line: time, level and message. */
final class LineFormatter extends Formatter {
  private final DateTimeFormatter time;

  LineFormatter(ZoneId zone) {
    time = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSxxx", Locale.ROOT).withZone(zone);
  }

  @Override
  public String format(LogRecord event) {
    return "%s [%s] %s%n"
        .formatted(
            time.format(event.getInstant()), name(event.getLevel()), OneLine.of(text(event)));
  }

  String json(LogRecord event) {
    return TableJson.NODES
            .objectNode()
            .put("time", time.format(event.getInstant()))
            .put("level", name(event.getLevel()))
            .put("msg", text(event))
        + "\n";
  }

  private String text(LogRecord event) {
    Throwable failure = event.getThrown();
    return formatMessage(event) + (failure == null ? "" : ": " + OneLine.trace(failure));
  }

  static String name(Level level) {
    if (level.intValue() >= Level.SEVERE.intValue()) {
      return "error";
    }
    if (level.intValue() >= Level.WARNING.intValue()) {
      return "warning";
    }
    return level.intValue() >= Level.INFO.intValue() ? "info" : "debug";
  }
}
