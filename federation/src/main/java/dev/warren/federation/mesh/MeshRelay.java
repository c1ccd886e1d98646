package dev.warren.federation.mesh;

import dev.warren.broker.topology.Refusals;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.link.Attempt;
import java.util.concurrent.CompletableFuture;

/**
 * Carries the mesh protocol between this site's end of a link and the peer's, until the link ends.
 */
final class MeshRelay {
  private static final long IDLE_PAUSE_MS = 50;
  private static final long CALL_PAUSE_MS = 2;

  private final Attempt attempt;
  private final MeshHandshake local;
  private final Endpoint remote;
  private final CompletableFuture<Void> agreed = new CompletableFuture<>();

  MeshRelay(Attempt attempt, MeshHandshake local, Endpoint remote) {
    this.attempt = attempt;
    this.local = local;
    this.remote = remote;
  }

  /** Completes once each site has stored what the other wants. */
  CompletableFuture<Void> begin(String peer) {
    attempt.failWith(
        local
            .dial(peer)
            .thenCompose(
                greeting -> remote.openChannel().thenAccept(channel -> send(channel, greeting))));
    return agreed;
  }

  private void send(LinkChannel channel, Octets message) {
    if (!attempt.isOver()) {
      attempt.failWith(
          channel
              .call(new LinkMethod.Mesh(message))
              .thenCompose(this::receive)
              .thenAccept(next -> sendNext(channel, next)));
    }
  }

  private CompletableFuture<Octets> receive(Method answer) {
    if (!(answer instanceof LinkMethod.MeshOk ok)) {
      throw Refusals.precondition(remote.uri() + " answered with " + answer.type().wireName());
    }
    String blocked = attempt.progress().blockedReason();
    local.setBlockedReason(blocked == null ? attempt.progress().stalledReason() : blocked);
    return local.receive(ok.payload());
  }

  private void sendNext(LinkChannel channel, Octets next) {
    boolean idle = local.isIdle();
    if (idle) {
      agreed.complete(null);
    }
    long pauseMs = local.hasCalls() ? CALL_PAUSE_MS : IDLE_PAUSE_MS;
    Futures.after(attempt.loop(), idle ? pauseMs : 0, () -> send(channel, next));
  }
}
