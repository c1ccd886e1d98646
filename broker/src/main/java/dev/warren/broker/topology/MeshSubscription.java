package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;
import dev.warren.routing.ExchangeType;
import java.util.Objects;
import java.util.Set;

/**
 * A mesh peer's request for the events of an exchange. It is not a binding: it needs no exchange to
 * exist, and keeps none from being auto-deleted.
 *
 * @param type how the exchange routes at that site, which says what key and arguments mean
 */
@Tag("MeshSubscription")
public record MeshSubscription(
    @Tag("exchange") String exchange,
    @Tag("type") ExchangeType type,
    @Tag("key") String key,
    @Tag("arguments") FieldTable arguments) {
  private static final int MAX_NAME_LENGTH = 255;
  private static final Set<ExchangeType> TYPES =
      Set.of(ExchangeType.DIRECT, ExchangeType.FANOUT, ExchangeType.TOPIC, ExchangeType.HEADERS);

  public MeshSubscription {
    Objects.requireNonNull(exchange);
    Objects.requireNonNull(type);
    Objects.requireNonNull(key);
  }

  /** Bindings that take the same events make the same subscription. */
  public static MeshSubscription of(Exchange exchange, Binding binding) {
    String name = exchange.name();
    ExchangeType type = Declarations.routingType(exchange.definition());
    return switch (type) {
      case DIRECT, TOPIC -> new MeshSubscription(name, type, binding.key(), FieldTable.EMPTY);
      case HEADERS -> new MeshSubscription(name, type, "", binding.arguments());
      default -> toAll(name);
    };
  }

  public static MeshSubscription toAll(String exchange) {
    return new MeshSubscription(exchange, ExchangeType.FANOUT, "", FieldTable.EMPTY);
  }

  /** Throws if an exchange of its type would not take its key or arguments. */
  public void check() {
    if (!TYPES.contains(type)) {
      throw Refusals.precondition("a subscription cannot be of type " + type.wireName());
    } else if (exchange.length() > MAX_NAME_LENGTH || key.length() > MAX_NAME_LENGTH) {
      throw Refusals.precondition("a subscription's exchange or key is too long");
    }
    type.<BindingTarget>newRouter(FieldTable.EMPTY).check(key, arguments);
  }
}
