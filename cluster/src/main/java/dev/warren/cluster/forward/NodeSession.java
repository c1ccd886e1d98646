package dev.warren.cluster.forward;

import dev.warren.queues.request.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One node's clients at the shard that this node leads. When their link breaks, they keep what they
 * hold for a while, so that the next visit of their node can take it over.
 */
final class NodeSession {
  private record Asked(int client, List<Request> requests) {}

  final ControlMessage.Arrive arrival;
  private final IntFunction<RemoteClient> newGuest;
  private final Map<Integer, RemoteClient> guests = new LinkedHashMap<>();
  private final List<Asked> deferred = new ArrayList<>();
  private final Map<Integer, List<Request>> restores = new LinkedHashMap<>();

  /** The broken visit that this one takes over from. Until it has, requests are deferred. */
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

  /** What was lost on the way is given back first, so that nothing overtakes it. */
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
   * Ends its consumers. Returns the visit that holds its node's deliveries: this one, or the
   * former.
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

  /** Drops what it has deferred. Its node asks again, of whoever leads. */
  void abandon() {
    former = null;
    deferred.forEach(asked -> asked.requests.forEach(Request::release));
    deferred.clear();
  }

  boolean holdsFrom(long queueId) {
    return guests.values().stream().anyMatch(client -> client.holdsFrom(queueId));
  }

  /** Gives back all that an interrupted visit holds. */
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

  /** Replaces an earlier task that is still waiting. */
  private void whenSilenced(Runnable task) {
    onSilenced = task;
    if (unsilenced == 0) {
      task.run();
    }
  }
}
