package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.QueueClient.Received;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What clients may count on after a crash, for one queue and its dead-letter queue together. */
final class Promises {
  private record Sighting(int number, boolean dead) {}

  /** Confirmed, and acknowledged by nobody. */
  private final Set<Integer> required = new TreeSet<>();

  /** Published, and not known to be gone for good. */
  private final Set<Integer> allowed = new HashSet<>();

  private final Set<Integer> acked = new HashSet<>();
  private final Set<Integer> rejected = new HashSet<>();
  private final Set<Sighting> seen = new HashSet<>();
  private Set<Integer> found = Set.of();

  void published(int number) {
    allowed.add(number);
  }

  void confirmed(int number) {
    if (!acked.contains(number)) {
      required.add(number);
    }
  }

  void delivered(Received delivery) {
    boolean first = seen.add(new Sighting(delivery.number(), delivery.death() != null));
    assertThat(first || delivery.redelivered()).as("%s is flagged as a repeat", delivery).isTrue();
  }

  void rejected(int number) {
    rejected.add(number);
  }

  void acked(int number) {
    acked.add(number);
    required.remove(number);
  }

  void ackConfirmed(int number) {
    allowed.remove(number);
  }

  boolean wasAcked(int number) {
    return acked.contains(number);
  }

  boolean isRequired(int number) {
    return required.contains(number);
  }

  boolean wasFound(int number) {
    return found.contains(number);
  }

  /** Checks what the two queues hold after recovery. */
  void audit(List<Received> alive, List<Received> dead) {
    alive.forEach(this::delivered);
    dead.forEach(this::delivered);
    List<Integer> numbers = new ArrayList<>(alive.stream().map(Received::number).toList());
    assertThat(numbers).as("in order").isSorted();
    dead.forEach(delivery -> numbers.add(delivery.number()));
    found = new HashSet<>(numbers);
    assertThat(numbers).as("each once").hasSameSizeAs(found);
    assertThat(required.stream().filter(n -> !found.contains(n))).as("lost").isEmpty();
    assertThat(numbers.stream().filter(n -> !allowed.contains(n))).as("resurrected").isEmpty();
    assertThat(dead).allMatch(delivery -> rejected.contains(delivery.number()));
  }

  /** Recovery syncs what it keeps, so what the audit found is promised from now on. */
  void startAfresh() {
    allowed.retainAll(found);
    required.addAll(found);
    acked.clear();
  }
}
