package dev.warren.launcher;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.cli.terminal.OneLine;
import dev.warren.concurrent.LogEvents;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/** Formats each log event as one line: time, level and message. */
final class LineFormatter extends Formatter {
  /** The areas of events by the start of a logger's name. The first match decides. */
  private static final List<Map.Entry<String, String>> AREAS =
      List.of(
          Map.entry("dev.warren.server.tls.", "tls"),
          Map.entry("dev.warren.server.", "connection"),
          Map.entry("dev.warren.management.", "http"),
          Map.entry("dev.warren.federation.", "link"),
          Map.entry("dev.warren.cluster.", "cluster"),
          Map.entry("io.microraft.", "cluster"),
          Map.entry("dev.warren.storage.", "storage"),
          Map.entry("net.openhft.", "storage"));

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

  /** An audit entry is also given field by field, under {@code audit}. */
  String json(LogRecord event) {
    ObjectNode line =
        TableJson.NODES
            .objectNode()
            .put("time", time.format(event.getInstant()))
            .put("level", name(event.getLevel()))
            .put("event", eventOf(event))
            .put("msg", text(event));
    Object[] parameters = event.getParameters();
    if (parameters != null && parameters.length == 1 && parameters[0] instanceof ObjectNode entry) {
      line.set("audit", entry);
    }
    return line + "\n";
  }

  /** Returns the line's own name, or else that of the area which it comes from. */
  static String eventOf(LogRecord event) {
    String logger = String.valueOf(event.getLoggerName());
    if (logger.startsWith(LogEvents.PREFIX)) {
      return logger.substring(LogEvents.PREFIX.length());
    }
    return AREAS.stream()
            .filter(area -> logger.startsWith(area.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse("node")
        + ".other";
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
