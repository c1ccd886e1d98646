package dev.warren.launcher.settings;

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
import dev.warren.launcher.terms.Term;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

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
    TermKeys end = shovel.inner("the " + name, term);
    end.take("protocol")
        .filter(protocol -> !protocol.isAtom("amqp091") && !protocol.isAtom("local"))
        .ifPresent(
            protocol -> {
              throw protocol.at().error("protocol must be amqp091: AMQP 1.0 is not supported");
            });
    return end;
  }

  private static Source source(TermKeys end) {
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
            flag(end, "add_timestamp_header"));
    end.refuseTheRest();
    return destination;
  }

  private static List<BrokerUri> uris(TermKeys end) {
    List<Term> uris =
        end.take("uris")
            .or(() -> end.take("brokers"))
            .map(list -> list.list("uris"))
            .or(() -> end.take("broker").map(List::of))
            .filter(list -> !list.isEmpty())
            .orElseThrow(() -> end.lacks("uris"));
    return uris.stream().map(uri -> at(uri, () -> BrokerUri.parse(uri.text("a URI")))).toList();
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
                json.put(name, value.scalar().orElseGet(() -> value.text(name)));
              }
            });
    return at(list, () -> ShovelJson.properties(Fields.of(json)));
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

  private static <T> T at(Term term, Supplier<T> reading) {
    try {
      return reading.get();
    } catch (DefinitionException e) {
      throw term.at().error(String.valueOf(e.getMessage()));
    }
  }
}
