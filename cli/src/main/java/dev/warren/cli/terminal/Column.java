package dev.warren.cli.terminal;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * One column of a table whose rows are JSON objects. A {@code field} may be a path: {@code a/b}.
 */
public record Column(String title, boolean numeric, Function<JsonNode, String> cell) {
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  public static Column of(String title, Function<JsonNode, String> cell) {
    return new Column(title, false, cell);
  }

  public static Column text(String title, String field) {
    return of(title, row -> plain(row.at("/" + field)));
  }

  public static Column number(String title, String field) {
    return new Column(title, true, text(title, field).cell);
  }

  /** Shows the rate that the API gives beside a counter of {@code message_stats}. */
  public static Column rate(String title, String counter) {
    String pointer = "/message_stats/" + counter + "_details/rate";
    return new Column(
        title, true, row -> String.format(Locale.ROOT, "%.1f", row.at(pointer).asDouble()));
  }

  /** Shows epoch milliseconds as local time. */
  public static Column time(String title, String field) {
    ZoneId here = ZoneId.systemDefault();
    return of(
        title,
        measure(title, field, ms -> TIME.format(Instant.ofEpochMilli(ms).atZone(here))).cell);
  }

  public static Column duration(String title, String field) {
    return measure(title, field, ms -> twoLargestUnits(ms / 1000));
  }

  public static Column bytes(String title, String field) {
    return measure(title, field, Column::binaryUnits);
  }

  /** Formats text without quotes, a list with commas, an object as JSON, and null as nothing. */
  public static String plain(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(Column::plain).collect(joining(", "));
    } else if (value.isObject()) {
      return value.isEmpty() ? "" : value.toString();
    }
    return value.isNull() ? "" : value.asText();
  }

  private static Column measure(String title, String field, LongFunction<String> format) {
    return new Column(
        title,
        true,
        row -> {
          JsonNode value = row.at("/" + field);
          return value.isNumber() ? format.apply(value.asLong()) : "";
        });
  }

  private static String twoLargestUnits(long seconds) {
    long minutes = seconds / 60;
    long hours = minutes / 60;
    if (hours >= 24) {
      return hours / 24 + "d " + hours % 24 + "h";
    } else if (hours > 0) {
      return hours + "h " + minutes % 60 + "m";
    }
    return minutes > 0 ? minutes + "m " + seconds % 60 + "s" : seconds + "s";
  }

  public static String binaryUnits(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    double scaled = bytes / (double) (1L << (10 * power));
    return String.format(Locale.ROOT, "%.1f %ciB", scaled, " KMGTPE".charAt(power));
  }
}
