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
  private record Asked(int client, List<Request> requests) {}

  final ControlMessage.Arrive arrival;
  private final IntFunction<RemoteClient> newGuest;
  private final Map<Integer, RemoteClient> guests = new LinkedHashMap<>();
  private final List<Asked> deferred = new ArrayList<>();
  private final Map<Integer, List<Request>> restores = new LinkedHashMap<>();

  /** The interrupted session that this one takes over from. Until it has, requests are deferred. */
  private @Nullable NodeSession former;

  private boolean restored;
  private int unsilenced;
  private Runnable onSilenced = () -> {};

  NodeSession(
      ControlMessage.Arrive arrival,
      @Nullable NodeSession former,
      IntFunction<RemoteClient> newGuest) {
    this.arrival = arrival;
    this.former = former;
    this.newGuest = newGuest;
  }

  void ask(int clientId, List<Request> requests) {
    if (former == null) {
      RemoteClient client = guests.computeIfAbsent(clientId, newGuest::apply);
      if (requests.get(requests.size() - 1) instanceof Request.Detach) {
        guests.remove(clientId);
      }
      client.ask(requests);
    } else if (restored) {
      deferred.add(new Asked(clientId, requests));
    } else {
      restores.put(clientId, requests);
    }
  }

  void restored() {
    restored = true;
    NodeSession broken = former;
    if (broken != null) {
      broken.whenSilenced(() -> takeOver(broken));
    }
  }

  /** Requeues the deliveries that were lost in transit first, so that nothing overtakes them. */
  private void takeOver(NodeSession broken) {
    if (!broken.equals(former)) {
      return;
    }
    former = null;
    broken.guests.forEach(
        (id, client) -> client.returnAllBut(restores.getOrDefault(id, List.of())));
    restores.forEach(this::ask);
    broken.guests.values().forEach(RemoteClient::detach);
    deferred.forEach(asked -> ask(asked.client, asked.requests));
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
    unsilenced = guests.size();
    guests
        .values()
        .forEach(
            client ->
                client.silence(
                    () -> {
                      if (--unsilenced == 0) {
                        onSilenced.run();
                      }
                    }));
    return this;
  }

  /** Drops the deferred requests. The node sends them again to whoever leads. */
  void abandon() {
    former = null;
    deferred.forEach(asked -> asked.requests.forEach(Request::release));
    deferred.clear();
  }

  boolean holdsFrom(long queueId) {
    return guests.values().stream().anyMatch(client -> client.holdsFrom(queueId));
  }

  /** Requeues all deliveries that an interrupted session holds. */
  void end() {
    whenSilenced(
        () ->
            guests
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
  private void whenSilenced(Runnable task) {
    onSilenced = task;
    if (unsilenced == 0) {
      task.run();
    }
  }
}
