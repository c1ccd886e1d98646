package dev.warren.broker.declaring;

import static dev.warren.broker.topology.Refusals.accessRefused;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.access.Action;
import dev.warren.broker.session.Names;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Declarations;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.SystemExchanges;
import dev.warren.codec.FieldTable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Declares and deletes exchanges and bindings for one session's user. */
public final class Exchanges {
  private final SessionContext session;
  private final Queues queues;
  private final String vhost;

  private final Function<Binding, CompletableFuture<Void>> onBound;

  /** A new binding is answered only once the future that {@code onBound} gives has completed. */
  public Exchanges(
      SessionContext session, Queues queues, Function<Binding, CompletableFuture<Void>> onBound) {
    this.onBound = onBound;
    this.session = session;
    this.queues = queues;
    this.vhost = session.vhost.name();
  }

  public CompletableFuture<Void> declare(
      String given,
      String type,
      boolean durable,
      boolean autoDelete,
      boolean internal,
      FieldTable arguments) {
    String name = Names.clean(given);
    ExchangeDefinition wanted =
        new ExchangeDefinition(vhost, name, type, durable, autoDelete, internal, arguments);
    Declarations.routingType(wanted);
    checkNotDefault(name);
    session.access.checkExchange(Action.CONFIGURE, name);
    if (existsAs(wanted)) {
      return session.seenEverywhere();
    }
    if (name.startsWith(Names.RESERVED_PREFIX)) {
      throw accessRefused("exchange name '" + name + "' contains reserved prefix 'amq.*'");
    }
    Declarations.checkNew(wanted);
    session.services.rules().checkPermitted(wanted);
    session.services.rules().counts().checkExchange(session.services.topology(), 0, wanted);
    String alternate = arguments.text("alternate-exchange");
    if (alternate != null) {
      session.access.checkExchange(Action.READ, name);
      session.access.checkExchange(Action.WRITE, alternate);
    }
    return session
        .commit(List.of(Change.AddExchange.of(wanted, session.services.shards()::place)))
        .thenRun(() -> existsAs(wanted));
  }

  /** Returns whether the exchange exists, and throws if it is declared differently. */
  private boolean existsAs(ExchangeDefinition wanted) {
    Exchange current = session.vhost.exchange(wanted.name());
    if (current != null) {
      Declarations.checkEquivalent(wanted, current.definition());
    }
    return current != null;
  }

  /** Does a passive declare. */
  public void checkExists(String given) {
    String name = Names.clean(given);
    checkNotDefault(name);
    if (!awaitsFirstBinding(name)) {
      find(name);
    }
  }

  public CompletableFuture<Void> delete(String given, boolean ifUnused) {
    String name = Names.clean(given);
    checkNotDefault(name);
    if (name.startsWith(Names.RESERVED_PREFIX)) {
      throw accessRefused("deletion of system " + Refusals.exchange(vhost, name) + " not allowed");
    }
    session.access.checkExchange(Action.CONFIGURE, name);
    Exchange exchange = session.vhost.exchange(name);
    if (exchange == null) {
      return completedFuture(null);
    }
    return session
        .commit(List.of(new Change.RemoveExchange(vhost, name, ifUnused)))
        .thenRun(
            () -> {
              if (session.vhost.exchange(name) == exchange) {
                throw Refusals.precondition(exchange.definition().describe() + " in use");
              }
            });
  }

  public CompletableFuture<Void> bind(
      String source, String destination, boolean toQueue, String key, FieldTable arguments) {
    Binding binding = permitted(source, destination, toQueue, key, arguments);
    if (session.services.events().isForAdministrators(binding.source())
        && !session.access.isAdministrator()) {
      throw accessRefused(
          "only administrators may bind to "
              + Refusals.exchange(vhost, binding.source())
              + ", unless event_exchange.vhost is set");
    }
    if (awaitsFirstBinding(binding.source())) {
      checkDestination(binding);
    } else if (!mustWaitForItsExchange(binding)) {
      Exchange exchange = checkEnds(binding);
      exchange.check(binding);
      if (exchange.bindings().contains(binding)) {
        return session.seenEverywhere();
      }
    }
    return session
        .commit(List.of(new Change.AddBinding(binding)))
        .thenRun(() -> checkEnds(binding))
        .thenCompose(done -> onBound.apply(binding));
  }

  /**
   * Whether this binds a shovel's buffer to a missing exchange. That is refused like any such
   * binding, but is stored, and takes effect when the exchange appears.
   */
  private boolean mustWaitForItsExchange(Binding binding) {
    Queue queue = binding.toQueue() ? session.vhost.queue(binding.destination()) : null;
    return queue != null
        && !SystemExchanges.appearsWhenBound(binding.source())
        && queue.isShovelBuffer()
        && queue.definition().owner() == null
        && session.vhost.exchange(binding.source()) == null
        && !session.vhost.suspendedBindings().contains(binding);
  }

  public CompletableFuture<Void> unbind(
      String source, String destination, boolean toQueue, String key, FieldTable arguments) {
    Binding binding = permitted(source, destination, toQueue, key, arguments);
    if (!session.vhost.suspendedBindings().contains(binding)) {
      Exchange exchange = session.vhost.exchange(binding.source());
      if (exchange == null || !exchange.bindings().contains(binding)) {
        return completedFuture(null);
      }
      checkEnds(binding);
    }
    return session.commit(List.of(new Change.RemoveBinding(binding)));
  }

  private Binding permitted(
      String source, String destination, boolean toQueue, String key, FieldTable arguments) {
    Binding binding =
        new Binding(vhost, Names.clean(source), Names.clean(destination), toQueue, key, arguments);
    if (toQueue) {
      session.access.checkQueue(Action.WRITE, binding.destination());
    } else {
      session.access.checkExchange(Action.WRITE, binding.destination());
      checkNotDefault(binding.destination());
    }
    checkNotDefault(binding.source());
    session.access.checkExchange(Action.READ, binding.source());
    Exchange exchange = session.vhost.exchange(binding.source());
    if (exchange != null) {
      session.access.checkTopic(Action.READ, exchange, key);
    } else if (awaitsFirstBinding(binding.source())) {
      session.access.checkTopic(Action.READ, binding.source(), key);
    }
    return binding;
  }

  /** Checks that both ends exist, and returns the source. */
  private Exchange checkEnds(Binding binding) {
    Exchange source = find(binding.source());
    checkDestination(binding);
    return source;
  }

  private void checkDestination(Binding binding) {
    if (binding.toQueue()) {
      Queues.notForMesh(queues.find(binding.destination()));
    } else {
      find(binding.destination());
    }
  }

  private boolean awaitsFirstBinding(String name) {
    return session.vhost.exchange(name) == null && session.services.events().provides(vhost, name);
  }

  private Exchange find(String name) {
    Exchange exchange = session.vhost.exchange(name);
    if (exchange == null) {
      throw Refusals.noExchange(vhost, name);
    }
    return exchange;
  }

  private static void checkNotDefault(String name) {
    if (name.isEmpty()) {
      throw accessRefused("operation not permitted on the default exchange");
    }
  }
}
