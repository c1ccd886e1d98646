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

/** Passes what each end of a mesh link says to the other, turn by turn, until the attempt ends. */
final class MeshRelay {
  private static final long QUIET_PAUSE_MS = 50;

  private final Attempt attempt;
  private final MeshHandshake here;
  private final Endpoint far;
  private final CompletableFuture<Void> agreed = new CompletableFuture<>();

  MeshRelay(Attempt attempt, MeshHandshake here, Endpoint far) {
    this.attempt = attempt;
    this.here = here;
    this.far = far;
  }

  /** Completes once each site has stored what the other wants. */
  CompletableFuture<Void> begin(String peer) {
    attempt.failWith(
        here.dial(peer)
            .thenCompose(
                greeting -> far.openChannel().thenAccept(channel -> say(channel, greeting))));
    return agreed;
  }

  private void say(LinkChannel channel, Octets talk) {
    if (!attempt.isOver()) {
      attempt.failWith(
          channel
              .call(new LinkMethod.Mesh(talk))
              .thenCompose(this::hear)
              .thenAccept(next -> goOn(channel, next)));
    }
  }

  private CompletableFuture<Octets> hear(Method answer) {
    if (!(answer instanceof LinkMethod.MeshOk ok)) {
      throw Refusals.precondition(far.uri() + " answered with " + answer.type().wireName());
    }
    String blocked = attempt.progress().blockedBecause();
    here.noteObstacle(blocked == null ? attempt.progress().stalledBecause() : blocked);
    return here.hear(ok.talk());
  }

  private void goOn(LinkChannel channel, Octets next) {
    boolean quiet = here.isQuiet();
    if (quiet) {
      agreed.complete(null);
    }
    Futures.after(attempt.loop(), quiet ? QUIET_PAUSE_MS : 0, () -> say(channel, next));
  }
}
