package dev.warren.broker.events;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Routing;
import dev.warren.broker.topology.SystemExchanges;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes this node's events and log lines, each at most once. Any thread may use it, and none
 * waits. Nothing is built while nothing is bound.
 */
public final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);
  private static final int PERSISTENT = 2;

  /** Takes a routed message to its queues, without waiting. */
  public interface Sender {
    void send(VirtualHost vhost, List<Queue> queues, Address address, Content content);
  }

  private final Topology topology;
  private final String node;
  private final InstantSource clock;
  private final Sender sender;
  private final long startSeconds;
  private final AtomicLong lastSerial = new AtomicLong();
  private volatile EventOptions options = EventOptions.DEFAULT;

  public Events(Topology topology, String node, InstantSource clock, Sender sender) {
    this.topology = topology;
    this.node = node;
    this.clock = clock;
    this.sender = sender;
    this.startSeconds = clock.instant().getEpochSecond();
  }

  /** Makes the exchanges that the settings ask for, and begins to announce this node's changes. */
  public CompletableFuture<Void> start(EventOptions given, TopologyLog log, Nodes nodes) {
    options = given;
    topology.ownChanges().observe(this::isWanted, () -> new TopologyEvents(this, topology, nodes));
    List<Change> missing = new ArrayList<>();
    if (given.enabled()) {
      if (topology.vhost(given.vhost()) == null) {
        missing.add(
            new Change.PutVhost(
                VhostDefinition.named(given.vhost()), List.of(VhostDefinition.Field.values())));
      }
      addIfMissing(given.vhost(), SystemExchanges.EVENTS, missing);
    }
    if (given.logVhost() != null) {
      addIfMissing(given.logVhost(), SystemExchanges.LOG, missing);
    }
    return missing.isEmpty() ? CompletableFuture.completedFuture(null) : log.commit(missing);
  }

  private void addIfMissing(String vhost, String name, List<Change> changes) {
    if (find(vhost, name) == null) {
      changes.add(new Change.AddExchange(VirtualHost.builtIn(vhost, name), null));
    }
  }

  public String node() {
    return node;
  }

  /** Whether this node publishes to a system exchange of this name there, once it is bound. */
  public boolean provides(String vhost, String exchange) {
    return exchange.equals(SystemExchanges.EVENTS)
        ? vhost.equals(options.vhost())
        : exchange.equals(SystemExchanges.LOG) && vhost.equals(options.logVhost());
  }

  /** Events tell of all users and virtual hosts, so the settings must open them to others. */
  public boolean isForAdministrators(String exchange) {
    return exchange.equals(SystemExchanges.EVENTS) && !options.enabled();
  }

  public boolean isWanted() {
    return bound(options.vhost(), SystemExchanges.EVENTS) != null;
  }

  private @Nullable Exchange find(@Nullable String vhostName, String name) {
    VirtualHost vhost = vhostName == null ? null : topology.vhost(vhostName);
    return vhost == null ? null : vhost.exchange(name);
  }

  private @Nullable Exchange bound(@Nullable String vhost, String name) {
    Exchange exchange = find(vhost, name);
    return exchange == null || exchange.bindings().isEmpty() ? null : exchange;
  }

  /** Publishes an event under this routing key. It never throws, whatever the headers do. */
  public void emit(String key, Consumer<EventHeaders> describe) {
    Exchange exchange = bound(options.vhost(), SystemExchanges.EVENTS);
    if (exchange == null) {
      return;
    }
    try {
      long nowMs = clock.millis();
      EventHeaders headers = new EventHeaders(options.asAnnotations());
      describe.accept(headers);
      if (!options.asAnnotations()) {
        headers.put("timestamp_in_ms", nowMs);
      }
      publish(
          exchange,
          key,
          properties(null, headers.table(), PERSISTENT, nowMs),
          Unpooled.EMPTY_BUFFER);
    } catch (RuntimeException e) {
      LOG.error("Could not publish the event {}", key, e);
    }
  }

  /** Publishes a line of the log, with the name of its level as the routing key. */
  public void log(String level, String contentType, Supplier<String> line) {
    Exchange exchange = bound(options.logVhost(), SystemExchanges.LOG);
    if (exchange != null) {
      FieldTable headers = FieldTable.builder().put("node", node).build();
      publish(
          exchange,
          level,
          properties(Octets.of(contentType), headers, null, clock.millis()),
          Unpooled.wrappedBuffer(line.get().getBytes(StandardCharsets.UTF_8)));
    }
  }

  private static BasicProperties properties(
      @Nullable Octets contentType,
      FieldTable headers,
      @Nullable Integer deliveryMode,
      long nowMs) {
    return new BasicProperties(
        contentType,
        null,
        headers,
        deliveryMode,
        null,
        null,
        null,
        null,
        null,
        nowMs / 1000,
        null,
        null,
        null,
        null);
  }

  private void publish(Exchange exchange, String key, BasicProperties properties, ByteBuf body) {
    VirtualHost vhost = topology.vhost(exchange.definition().vhost());
    if (vhost != null) {
      Content content = new Content().properties(properties).body(body, 0, body.readableBytes());
      List<Queue> queues =
          Routing.local(List.of(exchange), vhost, List.of(key), content.properties()).queues();
      if (!queues.isEmpty()) {
        sender.send(vhost, queues, new Address(exchange.name(), Octets.of(key)), content);
      }
    }
  }

  long nextSerial() {
    return lastSerial.incrementAndGet();
  }

  /** Returns an id in the shape of an Erlang process id, by which subscribers match events. */
  String pid(long serial, int part) {
    return "<" + node + "." + startSeconds + "." + serial + "." + part + ">";
  }
}
