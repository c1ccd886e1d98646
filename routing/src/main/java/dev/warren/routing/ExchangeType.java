package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;
import org.jspecify.annotations.Nullable;

/** The ways in which an exchange can route. */
public enum ExchangeType {
  @Tag("DIRECT")
  DIRECT("direct"),
  @Tag("FANOUT")
  FANOUT("fanout"),
  @Tag("TOPIC")
  TOPIC("topic"),
  @Tag("HEADERS")
  HEADERS("headers"),
  @Tag("CONSISTENT_HASH")
  CONSISTENT_HASH("x-consistent-hash"),
  /** The type of exchange that a federation link declares on its upstream broker. */
  @Tag("FEDERATION_UPSTREAM")
  FEDERATION_UPSTREAM("x-federation-upstream"),
  @Tag("RANDOM")
  RANDOM("x-random"),
  @Tag("LOCAL_RANDOM")
  LOCAL_RANDOM("x-local-random"),
  @Tag("MODULUS_HASH")
  MODULUS_HASH("x-modulus-hash"),
  /** Routes as a fanout does. The broker keeps its last messages for later bindings. */
  @Tag("RECENT_HISTORY")
  RECENT_HISTORY("x-recent-history");

  private final String wireName;

  ExchangeType(String wireName) {
    this.wireName = wireName;
  }

  public static @Nullable ExchangeType named(String wireName) {
    for (ExchangeType type : values()) {
      if (type.wireName.equals(wireName)) {
        return type;
      }
    }
    return null;
  }

  public String wireName() {
    return wireName;
  }

  /**
   * Creates a router with no bindings.
   *
   * @throws AmqpException if this type refuses the arguments
   */
  public <D extends Destination> Router<D> newRouter(FieldTable exchangeArguments) {
    return switch (this) {
      case DIRECT -> new DirectRouter<>();
      case FANOUT, RECENT_HISTORY -> new FanoutRouter<>();
      case TOPIC -> new TopicRouter<>();
      case HEADERS -> new HeadersRouter<>();
      case CONSISTENT_HASH -> new ConsistentHashRouter<>(HashSource.of(exchangeArguments));
      case RANDOM -> new RandomRouter<>();
      case LOCAL_RANDOM -> new LocalRandomRouter<>();
      case MODULUS_HASH -> new ModulusHashRouter<>();
      case FEDERATION_UPSTREAM -> new FederationRouter<>(HopLimit.of(exchangeArguments));
    };
  }
}
