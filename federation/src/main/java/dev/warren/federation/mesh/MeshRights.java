package dev.warren.federation.mesh;

import dev.warren.broker.access.Action;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.MeshSubscription;
import dev.warren.codec.AmqpException;
import dev.warren.routing.ExchangeType;
import org.jspecify.annotations.Nullable;

/**
 * Decides which events a mesh peer may receive and publish. One that dialled in has the rights of
 * its user. One that this site dialled was chosen by an administrator, and has all rights on the
 * mesh's exchanges.
 */
final class MeshRights {
  private final SessionContext session;
  private final boolean trusted;

  MeshRights(SessionContext session, boolean trusted) {
    this.session = session;
    this.trusted = trusted;
  }

  /**
   * Checks a subscription like a binding: topic permissions judge its key, or {@code #} if its
   * exchange ignores keys.
   */
  @Nullable String refusalToServe(MeshSubscription subscription) {
    return refusalOf(
        () -> {
          session.access.checkExchange(Action.READ, subscription.exchange());
          boolean byKey =
              subscription.type() == ExchangeType.TOPIC
                  || subscription.type() == ExchangeType.DIRECT;
          session.access.checkTopic(
              Action.READ, subscription.exchange(), byKey ? subscription.key() : "#");
        });
  }

  @Nullable String refusalTo(Action action, String exchange) {
    return refusalOf(() -> session.access.checkExchange(action, exchange));
  }

  boolean mayReadAndWrite(String exchange) {
    return refusalTo(Action.READ, exchange) == null && refusalTo(Action.WRITE, exchange) == null;
  }

  void checkWrite(String exchange) {
    if (!trusted) {
      session.access.checkExchange(Action.WRITE, exchange);
    }
  }

  boolean mayWrite(Exchange exchange, String key) {
    return trusted
        || !exchange.isTopic()
        || session.access.allowsTopic(Action.WRITE, exchange.name(), key);
  }

  boolean mayRead(String exchange, String key) {
    return refusalTo(Action.READ, exchange) == null
        && (trusted || session.access.allowsTopic(Action.READ, exchange, key));
  }

  boolean mayReadQueue(String name) {
    return refusalOf(() -> session.access.checkQueue(Action.READ, name)) == null;
  }

  boolean mayVouchFor(String user) {
    return trusted || session.access.mayPublishAs(user);
  }

  private @Nullable String refusalOf(Runnable check) {
    try {
      if (!trusted) {
        check.run();
      }
      return null;
    } catch (AmqpException refusal) {
      return refusal.detail();
    }
  }
}
