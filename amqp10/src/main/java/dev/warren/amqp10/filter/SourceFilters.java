package dev.warren.amqp10.filter;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.message.FieldValues;
import dev.warren.amqp10.message.Sections;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/**
 * A source's filter set. An entry that is unknown or malformed is left out of the set that answers
 * the attach, which is how the standard tells a client that it has no effect.
 */
public final class SourceFilters {
  public static final SourceFilters NONE = new SourceFilters();

  private static final String STREAM_PREFIX = "rabbitmq:stream-";
  private static final long JMS_SELECTOR = 0x0000_468C_0000_0004L;

  private final List<Predicate<Sections>> selectors = new ArrayList<>(0);
  private final List<SessionInfo.Filter> inEffect = new ArrayList<>(0);
  private final Set<Long> kinds = new HashSet<>(0);
  private FieldTable arguments = FieldTable.EMPTY;

  private SourceFilters() {}

  public static Symbol[] capabilities() {
    return new Symbol[] {
      Symbol.valueOf("AMQP_FILTEX_PROP_V1_0"), Symbol.valueOf("AMQP_FILTEX_SQL_V1_0")
    };
  }

  public static SourceFilters of(Value set) {
    SourceFilters filters = new SourceFilters();
    List<Value> entries = set.entries();
    for (int i = 0; i < entries.size(); i += 2) {
      filters.add(entries.get(i).text(), entries.get(i + 1));
    }
    return filters;
  }

  /** Older clients give a stream's filters without a descriptor, under the descriptor's name. */
  private void add(String name, Value filter) {
    boolean described = filter.kind() == Value.Kind.DESCRIBED;
    String descriptor = described ? String.valueOf(filter.descriptor().simple()) : name;
    Value value = described ? filter.described() : filter;
    if (descriptor.equals("apache.org:selector-filter:string")
        || descriptor.equals(Long.toString(JMS_SELECTOR))) {
      // JMS clients do not look at the answer, and would consume messages that they have not
      // selected.
      throw new AmqpException(ReplyCode.NOT_IMPLEMENTED, "JMS selectors are not supported");
    }
    boolean taken =
        descriptor.startsWith(STREAM_PREFIX)
            ? addArgument(descriptor.substring(STREAM_PREFIX.length()), value)
            : described && addSelector(filter.descriptorCode(), value);
    if (taken) {
      inEffect.add(new SessionInfo.Filter(name, descriptor, textOf(value)));
    }
  }

  private boolean addArgument(String kind, Value value) {
    String name =
        switch (kind) {
          case "offset-spec" -> "x-stream-offset";
          case "filter", "match-unfiltered" -> "x-stream-" + kind;
          default -> null;
        };
    FieldValue converted = FieldValues.of(value);
    if (name == null || converted == null) {
      return false;
    }
    arguments = arguments.with(name, converted);
    return true;
  }

  /** One filter of each kind counts, which bounds the work for a record. */
  private boolean addSelector(long kind, Value value) {
    Predicate<Sections> selector = null;
    if (kinds.contains(kind)) {
      return false;
    } else if (kind == Descriptors.PROPERTIES_FILTER
        || kind == Descriptors.APPLICATION_PROPERTIES_FILTER) {
      selector = PropertyFilter.of(value, kind == Descriptors.PROPERTIES_FILTER);
    } else if (kind == Descriptors.SQL_FILTER && value.isText()) {
      selector = SqlParser.parse(value.text());
    }
    return selector != null && kinds.add(kind) && selectors.add(selector);
  }

  private static String textOf(Value value) {
    FieldValue converted = FieldValues.of(value);
    return converted instanceof FieldValue.Table || converted instanceof FieldValue.Array
        ? value.items().stream().map(item -> String.valueOf(item.simple())).toList().toString()
        : String.valueOf(value.simple());
  }

  /** Returns the arguments of the consumer, which its stream applies. */
  public FieldTable arguments() {
    return arguments;
  }

  /** Whether {@link #matches} can be false. */
  public boolean selects() {
    return !selectors.isEmpty();
  }

  public boolean matches(ByteBuf message) {
    if (selectors.isEmpty()) {
      return true;
    }
    Sections sections = Sections.of(message);
    return selectors.stream().allMatch(selector -> selector.test(sections));
  }

  /** Returns those of the client's filters that are applied. */
  public @Nullable Map<Symbol, Object> inEffect(@Nullable Map<Symbol, Object> asked) {
    if (asked == null) {
      return null;
    }
    Map<Symbol, Object> applied = new LinkedHashMap<>();
    inEffect.forEach(
        filter ->
            applied.put(Symbol.valueOf(filter.name()), asked.get(Symbol.valueOf(filter.name()))));
    return applied;
  }

  public List<SessionInfo.Filter> describe() {
    return List.copyOf(inEffect);
  }
}
