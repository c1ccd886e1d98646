package dev.warren.cluster.forward;

import dev.warren.queues.request.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One node's clients, as the leader of a shard sees them. When the link breaks they keep their
 * unacknowledged deliveries for a while, so that the node's next session can take them over.
 */
final class NodeSession {
  private record Deferred(int client, List<Request> requests) {}

  final ControlMessage.Join join;
  private final IntFunction<RemoteClient> newClient;
  private final Map<Integer, RemoteClient> clients = new LinkedHashMap<>();
  private final List<Deferred> deferred = new ArrayList<>();
  private final Map<Integer, List<Request>> restores = new LinkedHashMap<>();

  /** The interrupted session that this one takes over from. Until it has, requests are deferred. */
  private @Nullable NodeSession former;

  private boolean restored;
  private int stoppingClients;
  private Runnable onStopped = () -> {};

  NodeSession(
      ControlMessage.Join join, @Nullable NodeSession former, IntFunction<RemoteClient> newClient) {
    this.join = join;
    this.former = former;
    this.newClient = newClient;
  }

  void send(int clientId, List<Request> requests) {
    if (former == null) {
      RemoteClient client = clients.computeIfAbsent(clientId, newClient::apply);
      if (requests.get(requests.size() - 1) instanceof Request.Detach) {
        clients.remove(clientId);
      }
      client.send(requests);
    } else if (restored) {
      deferred.add(new Deferred(clientId, requests));
    } else {
      restores.put(clientId, requests);
    }
  }

  void restored() {
    restored = true;
    NodeSession interrupted = former;
    if (interrupted != null) {
      interrupted.whenStopped(() -> takeOver(interrupted));
    }
  }

  /** Requeues the deliveries that were lost in transit first, so that nothing overtakes them. */
  private void takeOver(NodeSession interrupted) {
    if (!interrupted.equals(former)) {
      return;
    }
    former = null;
    interrupted.clients.forEach(
        (id, client) -> client.returnAllBut(restores.getOrDefault(id, List.of())));
    restores.forEach(this::send);
    interrupted.clients.values().forEach(RemoteClient::detach);
    deferred.forEach(each -> send(each.client, each.requests));
    restores.clear();
    deferred.clear();
  }

  /**
   * Cancels the consumers, and returns the session that holds the node's deliveries: this one or
   * the former.
   */
  NodeSession interrupt() {
    NodeSession holder = former;
    if (holder != null) {
      abandon();
      return holder;
    }
    stoppingClients = clients.size();
    clients
        .values()
        .forEach(
            client ->
                client.stopDeliveries(
                    () -> {
                      if (--stoppingClients == 0) {
                        onStopped.run();
                      }
                    }));
    return this;
  }

  /** Drops the deferred requests. The node sends them again to whoever leads. */
  void abandon() {
    former = null;
    deferred.forEach(each -> each.requests.forEach(Request::release));
    deferred.clear();
  }

  boolean holdsFrom(long queueId) {
    return clients.values().stream().anyMatch(client -> client.holdsFrom(queueId));
  }

  /** Requeues all deliveries that an interrupted session holds. */
  void end() {
    whenStopped(
        () ->
            clients
                .values()
                .forEach(
                    client -> {
                      client.returnAllBut(List.of());
                      client.detach();
                    }));
  }

  /**
   * Runs the task once no delivery is in transit, in place of any earlier task that still waits.
   */
  private void whenStopped(Runnable task) {
    onStopped = task;
    if (stoppingClients == 0) {
      task.run();
    }
  }
}
