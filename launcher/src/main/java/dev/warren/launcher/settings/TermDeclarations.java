package dev.warren.launcher.settings;

import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.codec.QueueMethod;
import dev.warren.launcher.terms.Term;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads one of a shovel's {@code declarations}: an AMQP method, with the protocol's defaults. */
final class TermDeclarations {
  private final Map<String, Term> fields;

  private TermDeclarations(Map<String, Term> fields) {
    this.fields = new LinkedHashMap<>(fields);
  }

  static Method read(Term declaration) {
    Optional<List<Term>> pair = declaration.tuple(2);
    String name = pair.map(parts -> parts.get(0)).orElse(declaration).text("a declaration's name");
    TermDeclarations reader =
        new TermDeclarations(pair.map(parts -> parts.get(1).properties(name)).orElse(Map.of()));
    Method method = reader.method(name, declaration);
    reader.fields.keySet().removeAll(List.of("ticket", "nowait"));
    reader.fields.forEach(
        (field, value) -> {
          throw value.at().error(name + " has no field " + field);
        });
    return method;
  }

  private Method method(String name, Term declaration) {
    return switch (name) {
      case "queue.declare" ->
          new QueueMethod.Declare(
              name("queue"),
              flag("passive"),
              flag("durable"),
              flag("exclusive"),
              flag("auto_delete"),
              false,
              arguments());
      case "queue.bind" ->
          new QueueMethod.Bind(
              name("queue"), name("exchange"), name("routing_key"), false, arguments());
      case "queue.unbind" ->
          new QueueMethod.Unbind(name("queue"), name("exchange"), name("routing_key"), arguments());
      case "exchange.declare" ->
          new ExchangeMethod.Declare(
              name("exchange"),
              fields.containsKey("type") ? name("type") : "direct",
              flag("passive"),
              flag("durable"),
              flag("auto_delete"),
              flag("internal"),
              false,
              arguments());
      case "exchange.bind" ->
          new ExchangeMethod.Bind(
              name("destination"), name("source"), name("routing_key"), false, arguments());
      case "exchange.unbind" ->
          new ExchangeMethod.Unbind(
              name("destination"), name("source"), name("routing_key"), false, arguments());
      default ->
          throw declaration
              .at()
              .error("a declaration is the declare, bind or unbind of a queue or an exchange");
    };
  }

  private String name(String field) {
    Term value = fields.remove(field);
    return value == null ? "" : shortString(value, field);
  }

  private boolean flag(String field) {
    Term value = fields.remove(field);
    return value != null && value.truth(field);
  }

  private FieldTable arguments() {
    Term value = fields.remove("arguments");
    return value == null ? FieldTable.EMPTY : table(value);
  }

  static String shortString(Term term, String what) {
    String text = term.text(what);
    if (!Octets.fitsShortString(text)) {
      throw term.at().error(what + " is longer than 255 bytes");
    }
    return text;
  }

  /** A list of {@code {Name, Type, Value}}. */
  static FieldTable table(Term list) {
    FieldTable.Builder table = FieldTable.builder();
    for (Term field : list.list("a table")) {
      List<Term> parts =
          field.tuple(3).orElseThrow(() -> field.at().error("expected {Name, Type, Value}"));
      table.put(shortString(parts.get(0), "a name"), value(parts.get(1), parts.get(2)));
    }
    return table.build();
  }

  private static FieldValue value(Term type, Term value) {
    String what = "this value";
    return switch (type.text("a type")) {
      case "longstr", "binary" -> FieldValue.of(value.text(what));
      case "bool" -> FieldValue.of(value.truth(what));
      case "byte", "unsignedbyte", "short", "unsignedshort", "signedint", "unsignedint", "long" ->
          FieldValue.of(value.whole(what, Long.MIN_VALUE, Long.MAX_VALUE));
      case "timestamp" -> new FieldValue.Timestamp(value.whole(what, 0, Long.MAX_VALUE));
      case "float", "double" ->
          new FieldValue.Float64(
              value instanceof Term.Real real
                  ? real.value()
                  : (double) value.whole(what, Integer.MIN_VALUE, Integer.MAX_VALUE));
      case "table" -> FieldValue.of(table(value));
      case "array" ->
          new FieldValue.Array(value.list(what).stream().map(TermDeclarations::element).toList());
      case "void" -> new FieldValue.None();
      default -> throw type.at().error("expected a type such as longstr, long, bool or table");
    };
  }

  private static FieldValue element(Term term) {
    List<Term> parts = term.tuple(2).orElseThrow(() -> term.at().error("expected {Type, Value}"));
    return value(parts.get(0), parts.get(1));
  }
}
