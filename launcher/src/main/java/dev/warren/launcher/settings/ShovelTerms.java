package dev.warren.launcher.settings;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.AckMode;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.definition.ShovelSpec.Destination;
import dev.warren.federation.definition.ShovelSpec.Source;
import dev.warren.federation.definition.Unroutable;
import dev.warren.launcher.terms.Position;
import dev.warren.launcher.terms.Term;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one static shovel from Erlang terms. RabbitMQ's older syntax puts the keys of the source
 * and destination in the shovel itself, so each is looked for in both places.
 */
final class ShovelTerms {
  private final TermKeys shovel;

  private ShovelTerms(TermKeys shovel) {
    this.shovel = shovel;
  }

  static ShovelSpec read(String name, Term definition, Map<String, Term> defaults) {
    return new ShovelTerms(new TermKeys("shovel " + name, definition, defaults)).spec();
  }

  private ShovelSpec spec() {
    Optional<Unroutable> unroutable = choice("on_unroutable", Unroutable.values());
    ShovelSpec spec =
        new ShovelSpec(
            source(end("source")),
            destination(end("destination"), unroutable.isEmpty()),
            choice("ack_mode", AckMode.values()).orElse(AckMode.ON_CONFIRM),
            unroutable.orElse(null),
            shovel
                .take("reconnect_delay")
                .map(ShovelTerms::millis)
                .filter(delay -> delay > 0)
                .orElse(ShovelSpec.DEFAULT_RECONNECT_DELAY_MS));
    shovel.refuseTheRest();
    return spec;
  }

  private TermKeys end(String name) {
    Term term =
        shovel.take(name).or(() -> shovel.take(name + "s")).orElseThrow(() -> shovel.lacks(name));
    return shovel.inner("the " + name, term);
  }

  /** Begins the JSON of a dynamic shovel's AMQP 1.0 end, or returns null for another protocol. */
  private static @Nullable ObjectNode amqp10(TermKeys end, String side, String addressKey) {
    Term protocol = end.take("protocol").orElse(null);
    if (protocol == null || protocol.isAtom("amqp091") || protocol.isAtom("local")) {
      return null;
    } else if (!protocol.isAtom("amqp10")) {
      throw protocol.at().error("protocol must be amqp091, amqp10 or local");
    }
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put(side + "protocol", "amqp10")
            .put(side + "predeclared", true)
            .put(
                side + "address",
                end.take(addressKey).orElseThrow(() -> end.lacks(addressKey)).text(addressKey));
    uriTerms(end).forEach(uri -> json.withArrayProperty(side + "uri").add(uri.text("a URI")));
    return json;
  }

  private static Source amqp10Source(TermKeys end, ObjectNode json) {
    end.take("consumer_args")
        .ifPresent(
            list -> json.set("src-consumer-args", TableJson.write(TermDeclarations.table(list))));
    end.take("prefetch_count")
        .ifPresent(
            count ->
                json.put("src-prefetch-count", count.whole("prefetch_count", 0, 1_000_000_000)));
    end.take("delete_after")
        .ifPresent(limit -> json.put("src-delete-after", text(limit, "delete_after")));
    end.refuseTheRest();
    return at(end.at(), () -> ShovelJson.source(Fields.of(json)));
  }

  private static Destination amqp10Destination(TermKeys end, ObjectNode json) {
    for (String key : List.of("properties", "application_properties", "message_annotations")) {
      ObjectNode section = json.putObject("dest-" + key.replace('_', '-'));
      end.take(key)
          .ifPresent(
              list ->
                  list.properties(key)
                      .forEach((name, value) -> section.set(name, scalar(value, name))));
    }
    json.put("dest-add-forward-headers", flag(end, "add_forward_headers"))
        .put("dest-add-timestamp-header", flag(end, "add_timestamp_header"));
    end.refuseTheRest();
    return at(end.at(), () -> ShovelJson.destination(Fields.of(json)));
  }

  private static JsonNode scalar(Term value, String name) {
    if (value instanceof Term.Real real) {
      return JsonNodeFactory.instance.numberNode(real.value());
    } else if (value instanceof Term.Whole) {
      return JsonNodeFactory.instance.numberNode(value.whole(name, Long.MIN_VALUE, Long.MAX_VALUE));
    }
    return value.isAtom("true") || value.isAtom("false")
        ? JsonNodeFactory.instance.booleanNode(value.truth(name))
        : JsonNodeFactory.instance.textNode(value.text(name));
  }

  private static String text(Term value, String name) {
    return value.scalar().orElseGet(() -> value.text(name));
  }

  private static Source source(TermKeys end) {
    ObjectNode json = amqp10(end, "src-", "source_address");
    if (json != null) {
      return amqp10Source(end, json);
    }
    List<Method> declarations = declarations(end);
    Optional<Term> given = end.take("queue");
    String queue = given.map(term -> TermDeclarations.shortString(term, "queue")).orElse("");
    if (queue.isEmpty() && declarations.stream().noneMatch(QueueMethod.Declare.class::isInstance)) {
      throw end.lacks("a queue, named or declared");
    }
    Source source =
        new Source(
            uris(end),
            declarations,
            queue,
            null,
            null,
            "",
            end.take("consumer_args").map(TermDeclarations::table).orElse(FieldTable.EMPTY),
            end.take("prefetch_count")
                .map(count -> (int) count.whole("prefetch_count", 0, 1_000_000_000))
                .filter(count -> count > 0)
                .orElse(ShovelSpec.DEFAULT_PREFETCH),
            end.take("delete_after").map(ShovelTerms::deleteAfter).orElse(Source.NEVER));
    end.refuseTheRest();
    return source;
  }

  /**
   * Reads the destination. Unless {@code on_unroutable} is set, the default exchange with a key
   * means a queue.
   */
  private static Destination destination(TermKeys end, boolean holds) {
    ObjectNode json = amqp10(end, "dest-", "target_address");
    if (json != null) {
      return amqp10Destination(end, json);
    }
    Optional<TermKeys> fields =
        end.take("publish_fields").map(term -> new TermKeys("publish_fields", term, Map.of()));
    String exchange = fields.flatMap(given -> name(given, "exchange")).orElse(null);
    String key = fields.flatMap(given -> name(given, "routing_key")).orElse(null);
    fields.ifPresent(TermKeys::refuseTheRest);
    boolean toQueue = holds && "".equals(exchange) && key != null && !key.isEmpty();
    Destination destination =
        new Destination(
            uris(end),
            declarations(end),
            toQueue ? key : null,
            null,
            toQueue ? null : exchange,
            toQueue ? null : key,
            end.take("publish_properties")
                .map(ShovelTerms::properties)
                .orElse(BasicProperties.EMPTY),
            flag(end, "add_forward_headers"),
            flag(end, "add_timestamp_header"),
            null);
    end.refuseTheRest();
    return destination;
  }

  private static List<BrokerUri> uris(TermKeys end) {
    return uriTerms(end).stream()
        .map(uri -> at(uri.at(), () -> BrokerUri.parse(uri.text("a URI"))))
        .toList();
  }

  private static List<Term> uriTerms(TermKeys end) {
    return end.take("uris")
        .or(() -> end.take("brokers"))
        .map(list -> list.list("uris"))
        .or(() -> end.take("broker").map(List::of))
        .filter(list -> !list.isEmpty())
        .orElseThrow(() -> end.lacks("uris"));
  }

  private static List<Method> declarations(TermKeys end) {
    return end.take("declarations").stream()
        .flatMap(list -> list.list("declarations").stream())
        .map(TermDeclarations::read)
        .toList();
  }

  private static BasicProperties properties(Term list) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    list.properties("publish_properties")
        .forEach(
            (name, value) -> {
              if (name.equals("headers")) {
                json.set(name, TableJson.write(TermDeclarations.table(value)));
              } else {
                json.put(name, text(value, name));
              }
            });
    return at(list.at(), () -> ShovelJson.properties(Fields.of(json)));
  }

  private static long deleteAfter(Term term) {
    if (term.isAtom("never")) {
      return Source.NEVER;
    }
    return term.isAtom("queue-length")
        ? Source.QUEUE_LENGTH
        : term.whole("delete_after, unless never or 'queue-length',", 0, Long.MAX_VALUE);
  }

  private static long millis(Term seconds) {
    return seconds instanceof Term.Real real && real.value() >= 0 && real.value() < 1e9
        ? Math.round(real.value() * 1000)
        : seconds.whole("reconnect_delay", 0, 1_000_000_000) * 1000;
  }

  private <E extends Enum<E>> Optional<E> choice(String key, E[] constants) {
    List<String> words =
        Stream.of(constants).map(each -> each.name().toLowerCase(Locale.ROOT)).toList();
    return shovel
        .take(key)
        .map(
            term -> {
              int index = words.indexOf(term.text(key));
              if (index < 0) {
                throw term.at().error(key + " must be " + String.join(" or ", words));
              }
              return constants[index];
            });
  }

  private static Optional<String> name(TermKeys keys, String key) {
    return keys.take(key).map(term -> TermDeclarations.shortString(term, key));
  }

  private static boolean flag(TermKeys keys, String key) {
    return keys.take(key).map(term -> term.truth(key)).orElse(false);
  }

  private static <T> T at(Position place, Supplier<T> reading) {
    try {
      return reading.get();
    } catch (DefinitionException e) {
      throw place.error(String.valueOf(e.getMessage()));
    }
  }
}
