package dev.warren.broker.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.queues.definition.QueueDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;

class MeshPeerTest {
  private static final MeshSubscription OLD = MeshSubscription.toAll("old");
  private static final MeshSubscription NEW = MeshSubscription.toAll("new");

  @Test
  void aNodeThatWasAwayTakesPeersAndSubscriptionsFromASnapshot() {
    QueueDefinition queue =
        QueueDefinition.builtIn("/", "amq.mesh.dc2", QueueDefinition.Role.ORDINARY, true, null);
    List<Change> shared =
        List.of(
            new Change.PutVhost(VhostDefinition.named("/")),
            new Change.AddQueue(queue),
            new Change.PutMeshPeer("/", "dc2", "first", false),
            new Change.AddSubscription("/", "dc2", OLD));
    Topology away = new Topology();
    Topology ahead = new Topology();
    away.apply(shared);
    ahead.apply(shared);
    ahead.apply(
        List.of(
            new Change.SetMeshSecret("kept"),
            new Change.SetMeshSecret("too late"),
            new Change.PutMeshPeer("/", "dc2", "dialled", true),
            new Change.PutMeshPeer("/", "dc2", "impostor", false),
            new Change.RemoveSubscription("/", "dc2", OLD),
            new Change.AddSubscription("/", "dc2", NEW)));
    List<Change> snapshot = TopologyDescription.of(ahead);

    away.replaceWith(snapshot);

    MeshPeer peer = away.vhost("/").meshPeer("dc2");
    assertThat(peer.subscriptions()).containsExactly(NEW);
    assertThat(peer.proof()).isEqualTo("dialled");
    assertThat(away.meshSecret()).isEqualTo("kept");
  }
}
