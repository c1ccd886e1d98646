package dev.warren.federation.mesh;

import static dev.warren.broker.topology.Refusals.accessRefused;
import static dev.warren.broker.topology.Refusals.precondition;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.MeshPeer;
import dev.warren.codec.Octets;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.queues.definition.QueueDefinition;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns a session into one end of a mesh link. The site that dials relays the protocol between the
 * two ends. From the greeting on, the session may consume its peer's queue, and all that it
 * publishes counts as that peer's.
 */
final class MeshHandshake {
  private static final int MAX_PEERS = 64;

  private final SessionContext session;
  private final Mesh mesh;
  private final Site site;
  private @Nullable String dialled;
  private @Nullable MeshConnection connection;

  MeshHandshake(Mesh mesh, SessionContext session) {
    this.mesh = mesh;
    this.session = session;
    this.site = mesh.site();
  }

  /** Begins the handshake at the site that dials, and completes with the greeting to send. */
  CompletableFuture<Octets> dial(String peer) {
    checkNames(peer);
    dialled = peer;
    return commit(site.preparations())
        .thenApply(done -> site.greet(session.vhost.name(), peer).encode());
  }

  /** Handles a message from the other end, and completes with the answer. */
  CompletableFuture<Octets> receive(Octets bytes) {
    MeshProtocol message = MeshProtocol.decode(bytes);
    if (connection == null && message instanceof MeshProtocol.Greeting greeting) {
      return admit(greeting).thenApply(MeshProtocol::encode);
    } else if (connection != null && message instanceof MeshProtocol.Update update) {
      return connection.receive(update).thenApply(MeshProtocol::encode);
    }
    throw precondition("a mesh link begins with one greeting");
  }

  /** Sets why the link's pumps are blocked, or null. Both sites show it. */
  void setBlockedReason(@Nullable String blockedReason) {
    if (connection != null) {
      connection.blockedReason = blockedReason;
    }
  }

  /** Whether both sites have sent and received all of their subscriptions for now. */
  boolean isIdle() {
    return connection != null && connection.isIdle();
  }

  boolean hasCalls() {
    return connection != null && connection.hasCalls();
  }

  private CompletableFuture<MeshProtocol> admit(MeshProtocol.Greeting greeting) {
    String from = greeting.from();
    checkNames(from);
    if (!greeting.to().equals(site.name())) {
      throw precondition(
          "the site at this address is '%s', not '%s'".formatted(site.name(), greeting.to()));
    }
    MeshRights rights = new MeshRights(session, dialled != null);
    List<Exchange> meshed = site.meshed(session.vhost);
    MeshConnection.checkMember(meshed, rights);
    if (meshed.isEmpty()
        && session.vhost.meshPeer(from) == null
        && !rights.mayReadAndWrite(site.patternPrefix())) {
      throw accessRefused(
          "no mesh exchange exists yet, so the user needs read and write permission on '%s'"
              .formatted(site.patternPrefix()));
    }
    return commit(registration(greeting))
        .thenApply(
            done -> {
              MeshPeer peer = session.vhost.meshPeer(from);
              if (peer == null || !proves(greeting.proof(), peer)) {
                throw accessRefused(
                    ("site '%s' knows another site named '%s'. Give each site its own cluster_name;"
                            + " or, if this one replaces that, remove the peer there")
                        .formatted(site.name(), from));
              } else if (session.isClosed()) {
                throw precondition("the connection is closing");
              }
              connection = new MeshConnection(mesh, session, peer, rights, dialled != null);
              session.mesh = connection;
              return dialled == null
                  ? site.greet(session.vhost.name(), from)
                  : connection.nextUpdate();
            });
  }

  /**
   * Registers a peer. A name belongs to the first site that comes with it, or to the one that this
   * site dials.
   */
  private List<Change> registration(MeshProtocol.Greeting greeting) {
    List<Change> changes = new ArrayList<>(site.preparations());
    String vhost = session.vhost.name();
    MeshPeer known = session.vhost.meshPeer(greeting.from());
    if (known == null) {
      if (session.vhost.meshPeers().size() >= MAX_PEERS) {
        throw precondition("a virtual host can have at most " + MAX_PEERS + " mesh peers");
      }
      QueueDefinition queue =
          QueueDefinition.builtIn(
              vhost,
              QueueDefinition.MESH_PREFIX + greeting.from(),
              QueueDefinition.Role.ORDINARY,
              true,
              null);
      changes.add(new Change.AddQueue(session.services.shards().place(queue)));
    }
    if (known == null || (dialled != null && !proves(greeting.proof(), known))) {
      changes.add(
          new Change.PutMeshPeer(vhost, greeting.from(), greeting.proof(), dialled != null));
    }
    return changes;
  }

  static boolean proves(String proof, MeshPeer peer) {
    return MessageDigest.isEqual(proof.getBytes(UTF_8), peer.proof().getBytes(UTF_8));
  }

  private void checkNames(String peer) {
    if (site.exchanges() == null) {
      throw precondition("site '" + site.name() + "' has no mesh.exchanges");
    } else if (!MeshParameters.isSiteName(peer)) {
      throw precondition("a site's name must be " + MeshParameters.SITE_NAME);
    } else if (peer.equals(site.name())) {
      throw precondition("both sites are named '" + peer + "'; give each its own cluster_name");
    } else if (dialled != null && !dialled.equals(peer)) {
      throw precondition("the site at this address is '%s', not '%s'".formatted(peer, dialled));
    }
  }

  private CompletableFuture<Void> commit(List<Change> changes) {
    return changes.isEmpty() ? completedFuture(null) : session.commit(changes);
  }
}
