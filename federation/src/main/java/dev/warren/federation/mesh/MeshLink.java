package dev.warren.federation.mesh;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Refusals;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.pump.Progress;
import dev.warren.federation.pump.Pump;
import dev.warren.federation.pump.PumpPlan;
import dev.warren.queues.definition.QueueDefinition;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The link that dials one mesh peer, and pumps events both ways over that connection.
 *
 * @param fromParameter whether a parameter defines it, and not the settings
 */
record MeshLink(LinkId id, List<BrokerUri> uris, boolean fromParameter, Mesh mesh) implements Link {
  private static final long TICK_MS = 100;

  @Override
  public boolean readsLocally() {
    return true;
  }

  @Override
  public LinkStatus.End source() {
    return LinkStatus.End.local(id.vhost(), queueFor(id.name()));
  }

  @Override
  public LinkStatus.End destination() {
    return new LinkStatus.End(uris.get(0).shown(), id.name(), null, null);
  }

  private static String queueFor(String site) {
    return QueueDefinition.MESH_PREFIX + site;
  }

  @Override
  public CompletableFuture<?> start(Attempt attempt) {
    boolean standsBy = mustYield();
    attempt.every(
        TICK_MS,
        () -> {
          if (mustYield() != standsBy) {
            String change = standsBy ? "has hung up" : "dials too, and its connection takes over";
            attempt.fail(new IOException("site '" + id.name() + "' " + change));
          }
        });
    return standsBy
        ? completedFuture(null)
        : attempt.dial(uris, Parameter.OPERATOR).thenCompose(remote -> link(attempt, remote));
  }

  /** Two sites that dial each other need one connection: that of the one whose name is first. */
  private boolean mustYield() {

    return mesh.isDialledBy(id.vhost(), id.name()) && mesh.site().name().compareTo(id.name()) > 0;
  }

  private CompletableFuture<?> link(Attempt attempt, Endpoint remote) {
    if (!remote.numbersLinks() || remote.uri().isLocal()) {
      throw Refusals.precondition(
          remote.uri() + " is not another Warren, which a mesh peer must be");
    } else if (fromParameter
        && attempt.broker().topology().parameter(id.vhost(), MeshParameters.MESH_PEER, id.name())
            == null) {
      // A greeting would bring back the queue that has just been removed.
      throw Refusals.precondition("the peer has been removed");
    }
    attempt.showDestination(new LinkStatus.End(remote.uri().shown(), id.name(), null, null));
    LocalEndpoint local = attempt.local(id.vhost());
    Progress inward = attempt.progress().reverse();
    return new MeshRelay(attempt, new MeshHandshake(mesh, local.session().context()), remote)
        .begin(id.name())
        .thenCompose(
            agreed -> {
              Pump out = attempt.pump(local, remote, planFor(id.name()));
              Pump in = attempt.pump(remote, local, planFor(local.site()), inward);
              return CompletableFuture.allOf(out.started(), in.started());
            });
  }

  private static PumpPlan planFor(String site) {
    return new PumpPlan(MeshPeers.KIND, queueFor(site)).dropUnroutable();
  }
}
