package dev.warren.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the primary's clients were told and when, against which a promoted standby is checked. */
final class SiteModel {
  /** The queue whose messages are consumed and acknowledged. */
  static final long WORK = 11;

  /** Its messages expire from one queue into the next, up to the last, and nobody takes them. */
  static final long FIRST_RELAY = 12;

  static final long LAST_RELAY = 15;

  private static final long NEVER = Long.MAX_VALUE;

  private static final class Published {
    final Object publisher;
    final long queueId;
    long confirmedMs = NEVER;
    boolean mayBeAcknowledged;

    /** When the acknowledgement of its last delivery had certainly been committed, or lost. */
    long acknowledgedMs = NEVER;

    Published(Object publisher, long queueId) {
      this.publisher = publisher;
      this.queueId = queueId;
    }
  }

  /** The site whose clients publish and acknowledge, or null. */
  Simulation loaded;

  private final List<Published> messages = new ArrayList<>();

  int published(Object publisher, long queueId) {
    messages.add(new Published(publisher, queueId));
    return messages.size() - 1;
  }

  void confirmed(int number, long nowMs) {
    messages.get(number).confirmedMs = nowMs;
  }

  void delivered(int number) {
    messages.get(number).acknowledgedMs = NEVER;
  }

  void acknowledging(int number) {
    messages.get(number).mayBeAcknowledged = true;
  }

  void acknowledged(int number, long nowMs) {
    messages.get(number).acknowledgedMs = nowMs;
  }

  /**
   * Checks what a promoted site has, and returns how many messages it had to have.
   *
   * @param hadAllMs the latest moment up to which it ever claimed to have everything
   * @param left what the work queue still has at the old primary
   */
  int check(long hadAllMs, List<Integer> work, List<Integer> relayed, List<Integer> left) {
    Set<Integer> present = new HashSet<>(work);
    assertThat(present).as("the work queue has no message twice").hasSameSizeAs(work);
    present.addAll(relayed);
    Map<Object, Integer> newest = new HashMap<>();
    for (int number : work) {
      Published message = messages.get(number);
      Integer before = newest.put(message.publisher, number);
      assertThat(number)
          .as("the order of one publisher")
          .isGreaterThan(before == null ? -1 : before);
      assertThat(message.acknowledgedMs < hadAllMs && !left.contains(number))
          .as("message %d was acknowledged before %d, and comes again", number, hadAllMs)
          .isFalse();
    }
    int owed = 0;
    for (int number = 0; number < messages.size(); number++) {
      Published message = messages.get(number);
      if (message.confirmedMs < hadAllMs && !message.mayBeAcknowledged) {
        owed++;
        assertThat(present.contains(number))
            .as(
                "message %d of queue %d was confirmed at %d, before %d, and is in no queue",
                number, message.queueId, message.confirmedMs, hadAllMs)
            .isTrue();
      }
    }
    return owed;
  }
}
