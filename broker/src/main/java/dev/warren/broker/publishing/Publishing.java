package dev.warren.broker.publishing;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.access.Action;
import dev.warren.broker.consuming.Consuming;
import dev.warren.broker.contract.Violation;
import dev.warren.broker.counting.SessionCounts;
import dev.warren.broker.declaring.DirectReplies;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.Confirms;
import dev.warren.broker.session.MeshEndpoint;
import dev.warren.broker.session.NumberedPublishes;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.Tracing;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Routing;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.PublishBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The publishing side of a channel. It checks and routes each message, and adds it to the batch for
 * each of its shards.
 */
public final class Publishing {
  private static final Octets CC = Octets.of("CC");
  private static final Octets BCC = Octets.of("BCC");

  private final SessionContext session;
  private final ChannelListener listener;
  private final Consuming consuming;
  private final boolean stampsPublishes;

  public final ContractParking contractParking;
  public @Nullable Confirms confirms;
  public @Nullable Transaction transaction;
  public @Nullable NumberedPublishes numbered;
  public boolean sizeLimitLifted;
  public boolean bypassesRouting;

  // A publisher mostly repeats its address, so the last route is cached until the topology changes.
  private long cachedAt = -1;
  private @Nullable Exchange lastExchange;
  private SessionCounts.@Nullable Tally exchangeTally;
  private @Nullable Address lastAddress;
  private @Nullable Route lastRoute;
  private @Nullable TrailStamps stamps;

  public Publishing(
      SessionContext session, Queues queues, ChannelListener listener, Consuming consuming) {
    this.session = session;
    this.listener = listener;
    this.consuming = consuming;
    this.stampsPublishes = session.services.interceptors().changesPublishes();
    this.contractParking = new ContractParking(session, queues);
  }

  public void checkSize(long bodyBytes) {
    // An event that its own site accepted must not stop the mesh.
    int limit =
        sizeLimitLifted || session.mesh != null
            ? Message.MAX_BODY_BYTES
            : session.services.limits().maxMessageBytes();
    if (Long.compareUnsigned(bodyBytes, limit) > 0) {
      throw precondition(
          "message size %s is larger than configured max size %d"
              .formatted(Long.toUnsignedString(bodyBytes), limit));
    }
  }

  public void publish(Address address, boolean mandatory, Content content) {
    checkSize(content.bodySize());
    if (numbered != null && numbered.isStopped()) {
      numbered.skip();
      return;
    } else if (numbered != null && bypassesRouting) {
      checkExpiration(content.properties());
      numbered.sendToAnchor(address, content);
      return;
    }
    MeshEndpoint mesh = session.mesh;
    if (mesh != null) {
      mesh.arrive(numbered, address, content);
      return;
    }
    Exchange exchange = exchange(address.exchange());
    checkProperties(content);
    if (stampsPublishes) {
      content.properties(
          session
              .services
              .interceptors()
              .incoming(content.properties(), session.nowMs(), session.services.events().node()));
    }
    PropertiesView properties = content.properties();
    FieldTable notes;
    Route route;
    if (properties.header(CC) == null && properties.header(BCC) == null) {
      route = plainRoute(exchange, address, properties);
      notes = route.notes;
    } else {
      List<String> blind = PropertyRules.copyKeys(properties, "BCC");
      List<String> keys = PropertyRules.routingKeys(address, properties, blind);
      route = new Route(session, route(exchange, keys, properties));
      notes = route.notes;
      if (properties.header(BCC) != null) {
        notes = notes.with(Notes.BCC, Notes.array(blind));
        content.properties(properties.decode().withHeaders(properties.headers().without("BCC")));
      }
    }

    if (route.trailHeader != null) {
      stamps = stamps == null ? new TrailStamps(session) : stamps;
      notes = stamps.published(route.trailHeader, route, address, content, notes);
    }
    session.counts.addSize(content.bodySize());
    if (exchangeTally == null) {
      exchangeTally = session.counts.of(exchange);
    }
    Violation violation = route.inspect(session, address, content);
    if (violation != null) {
      exchangeTally.add(Count.PUBLISH, 1);
      consuming.deliveryTags.tally.add(Count.PUBLISH, 1);
      park(address, content, notes, violation);
      return;
    }
    if (session.vhost.definition().tracing()) {
      new Tracing(session, consuming.deliveryTags.number)
          .published(address, content, notes, route.queueIds());
    }
    boolean returns = mandatory && route.queues == 0;
    if (returns && confirms != null && !session.listener.isLink()) {
      // Clients match a return to their oldest unconfirmed publish, so what is due goes first.
      confirms.advance();
    }
    if (transaction != null) {
      transaction.publish(route, address, mandatory, content, notes);
    } else if (numbered != null) {
      if (returns) {
        numbered.returned();
      }
      numbered.send(route.queueIds(), address, content, notes);
    } else {
      send(route, address, content, notes);
    }
    count(exchangeTally, route, mandatory);
    count(consuming.deliveryTags.tally, route, mandatory);
    if (route.targets.length == 0 && !mandatory) {
      session.services.drops().add(DropReason.UNROUTABLE, 1);
    } else if (returns && transaction == null) {
      listener.returned(address, content);
    }
  }

  private void park(Address address, Content content, FieldTable notes, Violation violation) {
    ContractParking.Marked marked = ContractParking.mark(session, content, notes, violation);
    if (transaction != null) {
      transaction.violate(address, marked, violation);
    } else if (numbered != null) {
      numbered.park(address, marked.content(), marked.notes());
    } else {
      contractParking.park(confirms, address, marked, violation);
    }
  }

  public static void count(SessionCounts.Tally tally, Route route, boolean mandatory) {
    tally.add(Count.PUBLISH, 1);
    if (route.queues > 0) {
      tally.add(Count.ROUTED, route.queues);
    } else {
      tally.add(mandatory ? Count.RETURN_UNROUTABLE : Count.DROP_UNROUTABLE, 1);
    }
  }

  private void send(Route route, Address address, Content content, FieldTable notes) {
    if (confirms != null) {
      confirms.nextPublish();
    }
    if (stamps != null && route.targets.length == 0) {
      stamps.unrouted(notes);
    }
    for (Route.Target target : route.targets) {
      PublishBatch batch = target.link.batch();
      if (confirms != null) {
        target.link.runs().add(confirms, batch.count());
      }
      batch.add(
          session.blocks, address, content, session.shards.publishMs(), notes, target.queueIds);
    }
  }

  /** Has the next publish checked and routed anew. */
  public void forgetRoute() {
    cachedAt = -1;
  }

  public void checkExchange(String name) {
    exchange(name);
  }

  private Exchange exchange(String name) {
    long version = session.services.topology().version();
    if (version != cachedAt) {
      cachedAt = version;
      lastExchange = null;
      lastAddress = null;
    }
    if (lastExchange == null || !lastExchange.name().equals(name)) {
      session.access.checkExchange(Action.WRITE, name);
      Exchange found = session.vhost.exchange(name);
      if (found == null) {
        throw Refusals.noExchange(session.vhost.name(), name);
      } else if (found.definition().internal()) {
        throw Refusals.accessRefused("cannot publish to internal " + found.definition().describe());
      }
      lastExchange = found;
      exchangeTally = null;
    }
    return lastExchange;
  }

  private void checkProperties(Content content) {
    PropertiesView properties = content.properties();
    String user = properties.userId();
    if (user != null) {
      PropertyRules.checkUser(user, session);
    }
    checkExpiration(properties);
    if (DirectReplies.PSEUDO_QUEUE.equals(properties.replyTo())) {
      content.properties(properties.decode().withReplyTo(consuming.replies.address()));
    }
  }

  private static void checkExpiration(PropertiesView properties) {
    String expiration = properties.expiration();
    if (expiration != null) {
      PropertyRules.checkExpiration(expiration);
    }
  }

  private Route plainRoute(Exchange exchange, Address address, PropertiesView properties) {
    if (address == lastAddress && lastRoute != null) {
      return lastRoute;
    }
    Routing routing = route(exchange, List.of(address.routingKey().text()), properties);
    lastAddress = routing.dependsOnKeysOnly() ? address : null;
    lastRoute = new Route(session, routing);
    return lastRoute;
  }

  private Routing route(Exchange exchange, List<String> keys, PropertiesView properties) {
    for (String key : keys) {
      session.access.checkTopic(Action.WRITE, exchange, key);
    }
    return Routing.from(exchange, session.vhost, keys, properties);
  }
}
