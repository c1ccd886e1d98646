package dev.warren.amqp10.management;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.PercentEncoding;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.amqp10.message.FieldValues;
import dev.warren.amqp10.message.Sections;
import dev.warren.broker.session.Names;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A request in the style of HTTP over AMQP: its subject is the method, and its {@code to} the path
 * and query.
 */
public final class ManagementRequest {
  final String method;
  final String target;
  final Value body;
  private final Value id;

  private ManagementRequest(Sections sections, Value body) {
    this.method = sections.property(Sections.Field.SUBJECT).text();
    this.target = sections.property(Sections.Field.TO).text();
    this.id = sections.property(Sections.Field.MESSAGE_ID);
    this.body = body;
  }

  /** Views a message, whose buffer must stay as it is. */
  public static ManagementRequest of(ByteBuf message) {
    Sections sections = Sections.of(message);
    int end = message.writerIndex();
    return new ManagementRequest(
        sections,
        sections.bodyStart() == end
            ? Value.NULL
            : Value.at(message, sections.bodyStart(), end).described());
  }

  /** Returns the segments of the path, still encoded. */
  List<String> path() {
    List<String> segments = List.of(target.split("\\?", 2)[0].split("/", -1));
    return segments.subList(1, segments.size());
  }

  Map<String, String> query() {
    return parameters(target.substring(target.indexOf('?') + 1).replace("+", "%20"), "&");
  }

  static Map<String, String> parameters(String text, String separator) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : text.split(separator, -1)) {
      String[] nameAndValue = pair.split("=", 2);
      parameters.put(nameAndValue[0], nameAndValue.length == 1 ? "" : decode(nameAndValue[1]));
    }
    return parameters;
  }

  static String decode(String encoded) {
    String decoded = PercentEncoding.decode(encoded);
    if (decoded == null) {
      throw Amqp10Exception.invalid("'" + encoded + "' is not percent-encoded");
    }
    return decoded;
  }

  /** Throws if the body has any other field than these. */
  void allowOnly(String subject, String... fields) {
    List<Value> entries = body.entries();
    for (int i = 0; i < entries.size(); i += 2) {
      if (!List.of(fields).contains(entries.get(i).text())) {
        throw Amqp10Exception.invalid(
            "bad " + subject + " property '" + entries.get(i).text() + "'");
      }
    }
  }

  boolean flag(String field, boolean fallback) {
    return body.get(field).isNull() ? fallback : body.get(field).isTrue();
  }

  @Nullable String text(String field) {
    return body.get(field).isNull() ? null : body.get(field).text();
  }

  FieldTable arguments() {
    Value given = body.get("arguments");
    FieldTable table = FieldValues.table(given);
    if (2 * table.size() != given.entries().size()) {
      throw Amqp10Exception.invalid(
          "an argument is repeated, or has a name or type that is not supported");
    }
    return table;
  }

  ByteBuf reply(int status, Consumer<ValueWriter> value) {
    ByteBuf reply = Unpooled.buffer();
    ValueWriter out = new ValueWriter(reply);
    int properties = out.descriptor(Descriptors.PROPERTIES).beginList();
    out.none()
        .none()
        .none()
        .string(Integer.toString(status))
        .none()
        .copy(id)
        .end(properties, Sections.Field.CORRELATION_ID.ordinal() + 1);
    int map = out.descriptor(Descriptors.APPLICATION_PROPERTIES).beginMap();
    out.string("http:response").string("1.1").end(map, 2);
    value.accept(out.descriptor(Descriptors.VALUE));
    return reply;
  }

  ByteBuf done() {
    return reply(204, ValueWriter::none);
  }

  /** Returns the name of a queue or exchange, if it is one that AMQP 0-9-1 could give too. */
  static String name(@Nullable String name) {
    if (name == null) {
      throw Amqp10Exception.invalid("the request lacks a name");
    } else if (!Names.clean(name).equals(name)) {
      throw Amqp10Exception.invalid(
          "Bad name '" + name + "': line feed and carriage return characters not allowed");
    }
    return shortText(name);
  }

  static String shortText(String text) {
    if (!Octets.fitsShortString(text)) {
      throw Amqp10Exception.invalid(
          "a name or key can have at most " + Octets.MAX_SHORT_LENGTH + " bytes");
    }
    return text;
  }
}
