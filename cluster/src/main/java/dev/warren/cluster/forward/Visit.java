package dev.warren.cluster.forward;

import dev.warren.broker.port.Request;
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
final class Visit {
  private record Asked(int client, List<Request> requests) {}

  final Signal.Arrive arrival;
  private final IntFunction<Guest> newGuest;
  private final Map<Integer, Guest> guests = new LinkedHashMap<>();
  private final List<Asked> deferred = new ArrayList<>();
  private final Map<Integer, List<Request>> restores = new LinkedHashMap<>();

  /** The broken visit that this one takes over from. Until it has, requests are deferred. */
  private @Nullable Visit former;

  private boolean restored;
  private int unsilenced;
  private Runnable onSilenced = () -> {};

  Visit(Signal.Arrive arrival, @Nullable Visit former, IntFunction<Guest> newGuest) {
    this.arrival = arrival;
    this.former = former;
    this.newGuest = newGuest;
  }

  void ask(int client, List<Request> requests) {
    if (former == null) {
      Guest guest = guests.computeIfAbsent(client, newGuest::apply);
      if (requests.get(requests.size() - 1) instanceof Request.Detach) {
        guests.remove(client);
      }
      guest.ask(requests);
    } else if (restored) {
      deferred.add(new Asked(client, requests));
    } else {
      restores.put(client, requests);
    }
  }

  void restored() {
    restored = true;
    Visit broken = former;
    if (broken != null) {
      broken.whenSilenced(() -> takeOver(broken));
    }
  }

  /** What was lost on the way is given back first, so that nothing overtakes it. */
  private void takeOver(Visit broken) {
    if (!broken.equals(former)) {
      return;
    }
    former = null;
    broken.guests.forEach(
        (client, guest) -> guest.returnAllBut(restores.getOrDefault(client, List.of())));
    restores.forEach(this::ask);
    broken.guests.values().forEach(Guest::detach);
    deferred.forEach(asked -> ask(asked.client, asked.requests));
    restores.clear();
    deferred.clear();
  }

  /**
   * Ends its consumers. Returns the visit that holds its node's deliveries: this one, or the
   * former.
   */
  Visit interrupt() {
    Visit holder = former;
    if (holder != null) {
      abandon();
      return holder;
    }
    unsilenced = guests.size();
    guests
        .values()
        .forEach(
            guest ->
                guest.silence(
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
    return guests.values().stream().anyMatch(guest -> guest.holdsFrom(queueId));
  }

  /** Gives back all that an interrupted visit holds. */
  void end() {
    whenSilenced(
        () ->
            guests
                .values()
                .forEach(
                    guest -> {
                      guest.returnAllBut(List.of());
                      guest.detach();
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
