package dev.warren.federation.mesh;

import dev.warren.broker.contract.Violation;
import dev.warren.broker.counting.SessionCounts;
import dev.warren.broker.publishing.ContractParking;
import dev.warren.broker.publishing.PropertyRules;
import dev.warren.broker.publishing.Publishing;
import dev.warren.broker.publishing.Route;
import dev.warren.broker.publishing.TrailStamps;
import dev.warren.broker.session.NumberedPublishes;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.MeshPeer;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Routing;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the events that leave over a mesh connection, and routes those that arrive: to this
 * site's own bindings, and to no peer. Probes are events for the default exchange, which is never
 * in the mesh.
 */
final class MeshEvents {
  /**
   * A header, used on the link only, with the exchanges and BCC keys that the address does not
   * give, and the stamp of the trail.
   */
  private static final String HEADER = "x-warren-mesh";

  private static final Octets ENVELOPE = Octets.of(HEADER);
  private static final Octets CC = Octets.of("CC");
  private static final String EXCHANGES = "exchanges";
  private static final String TRAIL = "trail";
  private static final String PUBLISHED = "published";
  private static final String PROBE = "probe ";
  private static final String ECHO = "echo ";
  private static final BasicProperties SHORT_LIVED = BasicProperties.EMPTY.withExpiration("10000");

  private record ResolvedRoute(Address address, Route route, SessionCounts.@Nullable Tally tally) {}

  private final Site site;
  private final SessionContext session;
  private final MeshPeer peer;
  private final MeshRights rights;
  private final PeerTraffic traffic;
  private final MeshErasures erasures;
  private final TrailStamps stamps;
  private @Nullable ResolvedRoute lastRoute;
  private long lastRouteVersion;

  MeshEvents(
      Site site,
      SessionContext session,
      MeshPeer peer,
      MeshRights rights,
      PeerTraffic traffic,
      MeshErasures erasures) {
    this.erasures = erasures;
    this.site = site;
    this.session = session;
    this.peer = peer;
    this.rights = rights;
    this.traffic = traffic;
    this.stamps = new TrailStamps(session);
  }

  /**
   * Returns a message of the peer's queue as the peer must get it. A publisher cannot set the
   * header.
   */
  Message leaving(Message message, boolean again) {
    boolean isProbe = message.bytes().getByte(message.addressOffset()) == 0;
    if (!isProbe && !again) {
      traffic.sent(session.nowMs());
    }
    boolean needsTime = erasures.needsTime(message);
    if (!needsTime && !message.hasNotes() && message.properties().header(ENVELOPE) == null) {
      return message;
    }
    FieldTable notes = message.notes();
    FieldValue exchanges =
        notes.get(Notes.MESH) instanceof FieldValue.Table bySite
            ? bySite.value().get(peer.site())
            : null;
    FieldTable envelope =
        FieldTable.builder()
            .put(EXCHANGES, Notes.array(Notes.texts(exchanges)))
            .put(Notes.BCC, Notes.array(Notes.texts(notes.get(Notes.BCC))))
            .put(TRAIL, TrailStamps.forPeer(message))
            .build();
    if (needsTime) {
      envelope = envelope.with(PUBLISHED, FieldValue.of(message.publishedMs()));
    }
    return message.withHeader(HEADER, FieldValue.of(envelope));
  }

  void arrive(@Nullable NumberedPublishes numbered, Address address, Content content) {
    if (numbered == null) {
      throw Refusals.precondition("what a mesh link publishes must be numbered");
    } else if (address.exchange().isEmpty()) {
      answerProbe(numbered, address.routingKey().text());
      return;
    }
    checkProperties(content);
    PropertiesView properties = content.properties();
    FieldTable notes = FieldTable.EMPTY;
    ResolvedRoute resolved;
    Long publishedMs = null;

    FieldTable stamp = FieldTable.EMPTY;
    if (properties.header(ENVELOPE) instanceof FieldValue.Table envelope) {
      publishedMs = envelope.value().number(PUBLISHED);
      List<String> bcc = Notes.texts(envelope.value().get(Notes.BCC));
      List<String> listed = Notes.texts(envelope.value().get(EXCHANGES));
      resolved =
          listed.isEmpty() && bcc.isEmpty()
              ? findPlain(address, properties)
              : find(address, listed, bcc, properties);
      stamp = envelope.value().get(TRAIL) instanceof FieldValue.Table told ? told.value() : stamp;
      notes = bcc.isEmpty() ? notes : notes.with(Notes.BCC, Notes.array(bcc));
      FieldTable headers = properties.headers().without(HEADER);
      content.properties(properties.decode().withHeaders(headers.isEmpty() ? null : headers));
    } else {
      resolved = findPlain(address, properties);
    }
    notes = stamps.arrived(peer.site(), stamp, resolved.route, resolved.address, content, notes);
    numbered.setPublished(
        publishedMs == null
            ? erasures.timeOf(content.properties())
            : erasures.timeOf(content.properties(), publishedMs));
    traffic.received(numbered.next(), session.nowMs());
    Violation violation = resolved.route.inspect(session, resolved.address, content);
    if (violation != null) {
      ContractParking.Marked marked = ContractParking.mark(session, content, notes, violation);
      numbered.park(resolved.address, marked.content(), marked.notes());
      return;
    }
    numbered.send(resolved.route.queueIds(), resolved.address, content, notes);
    if (resolved.tally != null) {
      Publishing.count(resolved.tally, resolved.route, false);
    }
    if (resolved.route.queues == 0) {
      session.services.drops().add(DropReason.UNROUTABLE, 1);
    }
  }

  /** A user's name that the link cannot vouch for is left out, and does not hold the event up. */
  private void checkProperties(Content content) {
    String expiration = content.properties().expiration();
    if (expiration != null) {
      PropertyRules.checkExpiration(expiration);
    }
    String user = content.properties().userId();
    if (user != null && !rights.mayVouchFor(user)) {
      content.properties(content.properties().decode().withoutUserId());
    }
  }

  private ResolvedRoute findPlain(Address address, PropertiesView properties) {
    return lastRoute != null
            && lastRoute.address == address
            && lastRouteVersion == session.services.topology().version()
            && properties.header(CC) == null
        ? lastRoute
        : find(address, List.of(), List.of(), properties);
  }

  private ResolvedRoute find(
      Address sent, List<String> listed, List<String> bcc, PropertiesView properties) {
    long version = session.services.topology().version();
    List<String> keys = PropertyRules.routingKeys(sent, properties, bcc);
    List<Exchange> exchanges = new ArrayList<>(1);
    for (String name : listed.isEmpty() ? List.of(sent.exchange()) : listed) {
      Exchange exchange = session.vhost.exchange(name);
      if (exchange != null && site.isMeshed(name)) {
        rights.checkWrite(name);
        if (keys.stream().allMatch(key -> rights.mayWrite(exchange, key))) {
          exchanges.add(exchange);
        }
      }
    }
    Routing routing = Routing.local(exchanges, session.vhost, keys, properties);
    Exchange first = exchanges.isEmpty() ? null : exchanges.get(0);
    ResolvedRoute resolved =
        new ResolvedRoute(
            first == null || listed.isEmpty() ? sent : new Address(first.name(), sent.routingKey()),
            new Route(session, routing),
            first == null ? null : session.counts.of(first));
    lastRoute =
        routing.dependsOnKeysOnly() && keys.size() == 1 && listed.isEmpty() ? resolved : null;
    lastRouteVersion = version;
    return resolved;
  }

  void forgetRoutes() {
    lastRoute = null;
  }

  void sendProbe(String id) {
    if (!session.isClosed()) {
      session
          .shards
          .publishLink(peer.queue())
          .batch()
          .add(
              session.blocks,
              new Address("", Octets.of(PROBE + id)),
              probeContent(),
              session.nowMs(),
              FieldTable.EMPTY,
              new long[] {peer.queue().id()});
      session.flush();
    }
  }

  private void answerProbe(NumberedPublishes numbered, String key) {
    if (key.startsWith(PROBE)) {
      Address back = new Address("", Octets.of(ECHO + key.substring(PROBE.length())));
      numbered.send(new long[] {peer.queue().id()}, back, probeContent(), FieldTable.EMPTY);
    } else {
      numbered.skip();
      traffic.probeReturned(key.replace(ECHO, ""));
    }
  }

  private static Content probeContent() {
    return new Content().properties(SHORT_LIVED).body(Unpooled.EMPTY_BUFFER, 0, 0);
  }
}
