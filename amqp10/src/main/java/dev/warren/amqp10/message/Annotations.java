package dev.warren.amqp10.message;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.DeathTimes;
import dev.warren.queues.message.Notes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.codec.EncodingCodes;

/** Converts between message annotations and the headers that stand for them in AMQP 0-9-1. */
final class Annotations {
  static final String EXCHANGE = "x-exchange";
  static final String ROUTING_KEY = "x-routing-key";
  static final String TYPE = "x-basic-type";

  private static final String CC = "x-cc";
  private static final String DEATHS = "x-opt-deaths";
  private static final String RECEIVED = "x-opt-rabbitmq-received-time";
  private static final String SENT = "x-opt-rabbitmq-sent-time";
  private static final String DEATH_HEADER = "x-death";
  private static final String RECEIVED_HEADER = "timestamp_in_ms";

  private Annotations() {}

  /** Adds the headers for a map of annotations. */
  static void toHeaders(Value map, FieldTable.Builder headers) {
    FieldValues.table(map)
        .entries()
        .forEach(
            (name, value) -> {
              if (name.equals(CC)) {
                headers.put("CC", checkKeys(value));
              } else if (name.equals(RECEIVED) && value instanceof FieldValue.Timestamp) {
                headers.put(RECEIVED_HEADER, map.get(name).number());
              } else if (name.equals(DEATHS)) {
                headers.put(
                    DEATH_HEADER,
                    new FieldValue.Array(
                        tablesIn(value).stream().map(Annotations::deathHeader).toList()));
              } else if (name.startsWith("x-")
                  && !name.startsWith("x-basic-")
                  && !name.equals(DEATH_HEADER)
                  && !isAddress(name)) {
                headers.put(name, value);
              }
            });
  }

  private static FieldValue checkKeys(FieldValue keys) {
    if (keys instanceof FieldValue.Array array
        && array.values().stream()
            .allMatch(
                key ->
                    key instanceof FieldValue.LongString text
                        && text.value().length() <= Octets.MAX_SHORT_LENGTH)) {
      return keys;
    }
    throw Amqp10Exception.invalid(
        "bad value for 'x-cc' message-annotation: it must be a list of routing keys");
  }

  static boolean isAddress(String name) {
    return name.equals(EXCHANGE) || name.equals(ROUTING_KEY);
  }

  /** Returns the headers that are annotations, under their names as such. */
  static Map<String, FieldValue> among(Map<String, FieldValue> headers) {
    Map<String, FieldValue> annotations = new LinkedHashMap<>();
    headers.forEach(
        (header, value) -> {
          String name = nameOf(header);
          if (name.startsWith("x-") && !isAddress(name)) {
            annotations.put(name, value);
          }
        });
    return annotations;
  }

  /** Returns a header's name as an annotation, if it is one. */
  static String nameOf(String header) {
    return switch (header) {
      case "CC" -> CC;
      case DEATH_HEADER -> DEATHS;
      case RECEIVED_HEADER -> RECEIVED;
      default -> header;
    };
  }

  /** Writes a key and its value. */
  static void write(ValueWriter out, String name, FieldValue value, FieldTable notes) {
    out.symbol(name);
    Long number = value.asLong();
    if (number != null && (name.equals(RECEIVED) || name.equals(SENT))) {
      out.timestamp(number);
    } else if (name.equals(DEATHS)) {
      writeDeaths(out, value instanceof FieldValue.Array array ? array.values() : List.of(), notes);
    } else {
      FieldValues.write(out, value);
    }
  }

  private static List<FieldTable> tablesIn(FieldValue value) {
    return value instanceof FieldValue.Array array
        ? array.values().stream()
            .filter(FieldValue.Table.class::isInstance)
            .map(item -> ((FieldValue.Table) item).value())
            .toList()
        : List.of();
  }

  private static void writeDeaths(ValueWriter out, List<FieldValue> entries, FieldTable notes) {
    int array = out.beginArray(EncodingCodes.MAP32);
    int count = 0;
    for (int i = 0; i < entries.size(); i++) {
      if (entries.get(i) instanceof FieldValue.Table death) {
        writeDeath(out, death.value(), DeathTimes.of(death, i, notes));
        count++;
      }
    }
    out.end(array, count);
  }

  private static void writeDeath(ValueWriter out, FieldTable death, DeathTimes times) {
    int map = out.beginElement();
    String ttl = textOf(death, "original-expiration");
    boolean hadTtl = ttl.matches("\\d{1,18}");
    if (hadTtl) {
      out.symbol("ttl").uint(MessageEncoder.ttlOf(ttl));
    }
    out.symbol("queue")
        .string(textOf(death, "queue"))
        .symbol("reason")
        .symbol(textOf(death, "reason"))
        .symbol("count")
        .ulong(Objects.requireNonNullElse(death.number("count"), 0L))
        .symbol("first-time")
        .timestamp(times.firstMs())
        .symbol("last-time")
        .timestamp(times.lastMs())
        .symbol("exchange")
        .string(textOf(death, "exchange"))
        .symbol("routing-keys")
        .strings(Notes.texts(death.get("routing-keys")))
        .end(map, hadTtl ? 16 : 14);
  }

  private static FieldValue deathHeader(FieldTable death) {
    FieldTable header = death.without("first-time").without("last-time").without("ttl");
    FieldValue time = death.get("first-time");
    Long ttl = death.number("ttl");
    header = time == null ? header : header.with("time", time);
    return FieldValue.of(
        ttl == null ? header : header.with("original-expiration", FieldValue.of(ttl.toString())));
  }

  private static String textOf(FieldTable table, String name) {
    return Objects.requireNonNullElse(table.text(name), "");
  }
}
