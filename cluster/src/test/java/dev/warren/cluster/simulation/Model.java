package dev.warren.cluster.simulation;

import dev.warren.cluster.raft.Replica;
import dev.warren.queues.Sample;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailDelivery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** What the clients have seen, checked against the cluster's promises as each thing happens. */
final class Model {
  private static final class Published {
    /** Stands for one client and one queue. */
    final Object publisher;

    final Map<String, Long> idByShard = new HashMap<>();
    final List<String> deliveries = new ArrayList<>();
    boolean confirmed;
    boolean acknowledged;
    boolean erased;
    boolean cameAsNew;
    long firstSeenNs = Long.MAX_VALUE;

    Published(Object publisher) {
      this.publisher = publisher;
    }
  }

  private record Term(String group, int number) {}

  private record Way(Object publisher, Object consumer) {}

  private final Scheduler scheduler;
  private final List<Published> messages = new ArrayList<>();
  private final Set<Integer> owed = new TreeSet<>();
  private final Map<Term, String> leaders = new HashMap<>();
  private final Map<Way, Integer> newest = new HashMap<>();
  private final Set<Long> movedQueues = new HashSet<>();
  private int confirmed;

  Model(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Returns the new message's number. */
  int published(Object publisher) {
    messages.add(new Published(publisher));
    return messages.size() - 1;
  }

  void confirmed(int number) {
    confirmed++;
    messages.get(number).confirmed = true;
    if (!messages.get(number).acknowledged && !messages.get(number).erased) {
      owed.add(number);
    }
  }

  /** Its messages get new ids. */
  void moved(long queueId) {
    movedQueues.add(queueId);
  }

  /**
   * Returns the message's number.
   *
   * @param sentNs when the leader sent it, since a delivery that is long under way can be overtaken
   */
  int delivered(Object consumer, long queueId, String shard, Delivery delivery, long sentNs) {
    int number = Sample.numberOf(delivery.message());
    Published message = messages.get(number);
    scheduler.note(number);
    message.deliveries.add(
        scheduler.nowNs() / Scheduler.MS + " ms as " + delivery.messageId() + " of " + shard);
    Long id = message.idByShard.put(shard, delivery.messageId());
    require(
        id == null || id == delivery.messageId() || movedQueues.contains(queueId),
        "is in its queue twice",
        number);
    if (!delivery.redelivered()) {
      require(
          !message.cameAsNew && sentNs <= message.firstSeenNs,
          "came again with redelivered=false",
          number);
      message.cameAsNew = true;
      Integer before = newest.put(new Way(message.publisher, consumer), number);
      require(before == null || before < number, "came after the later message " + before, number);
    }
    message.firstSeenNs = Math.min(message.firstSeenNs, scheduler.nowNs());
    return number;
  }

  void acknowledged(int number) {
    messages.get(number).acknowledged = true;
    owed.remove(number);
  }

  /** An erasure that covers it has begun. */
  void erased(int number) {
    messages.get(number).erased = true;
    owed.remove(number);
  }

  /**
   * Returns the check of a trail that is asked for now. It must have every message that is
   * confirmed, and call none acknowledged that is still owed.
   */
  Consumer<Trail> tracing(int key) {
    List<Integer> expected =
        IntStream.iterate(key, number -> number < messages.size(), number -> number + Client.KEYS)
            .filter(number -> messages.get(number).confirmed)
            .boxed()
            .toList();
    return trail -> {
      Map<Long, List<TrailDelivery>> told = byNumber(trail);
      for (int number : expected) {
        List<String> states =
            told.getOrDefault((long) number, List.of()).stream().map(TrailDelivery::state).toList();
        Set<String> possible =
            owed.contains(number)
                ? Set.of("waiting", "delivered")
                : Set.of("waiting", "delivered", "acknowledged");
        require(
            messages.get(number).erased || (!states.isEmpty() && possible.containsAll(states)),
            "is confirmed, and has the trail " + states,
            number);
      }
    };
  }

  private static Map<Long, List<TrailDelivery>> byNumber(Trail trail) {
    Map<Long, List<TrailDelivery>> told = new HashMap<>();
    trail.events().forEach(event -> told.put(event.place().id(), event.deliveries()));
    return told;
  }

  /**
   * Once the queues are empty, each message that a client has seen is in the trail just once,
   * unless it is erased.
   */
  void traced(int key, Trail trail) {
    Map<Long, List<TrailDelivery>> told = byNumber(trail);
    for (int number = key; number < messages.size(); number += Client.KEYS) {
      if (messages.get(number).erased) {
        require(!told.containsKey((long) number), "is erased, and still in the trail", number);
        continue;
      }
      List<TrailDelivery> deliveries = told.getOrDefault((long) number, List.of());
      require(
          messages.get(number).deliveries.isEmpty()
              ? deliveries.stream().allMatch(each -> each.state().equals("acknowledged"))
              : deliveries.stream()
                  .map(TrailDelivery::state)
                  .toList()
                  .equals(List.of("acknowledged")),
          "has the trail " + deliveries,
          number);
    }
  }

  private void require(boolean holds, String otherwise, int number) {
    if (!holds) {
      throw new AssertionError(
          "message "
              + number
              + " "
              + otherwise
              + ". It came at "
              + messages.get(number).deliveries);
    }
  }

  /** Takes what one replica believes, which is null while it knows of no leader. */
  void led(String group, Replica.Leader leader) {
    String known =
        leader == null ? null : leaders.putIfAbsent(new Term(group, leader.term()), leader.node());
    if (known != null && !known.equals(leader.node())) {
      throw new AssertionError(
          "%s and %s both lead term %d of %s"
              .formatted(known, leader.node(), leader.term(), group));
    }
  }

  /** A leader has delivered from its own state, which it may not do once it has a successor. */
  void deliveredAs(String group, Replica.Leader leader) {
    leaders.forEach(
        (term, node) -> {
          if (term.group.equals(group) && term.number > leader.term()) {
            throw new AssertionError(
                "%s delivers from %s, which %s has taken over"
                    .formatted(leader.node(), group, node));
          }
        });
  }

  /** The messages that were confirmed, and that no consumer has acknowledged. */
  Set<Integer> owed() {
    return owed;
  }

  int confirmedCount() {
    return confirmed;
  }
}
