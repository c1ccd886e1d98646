package dev.warren.broker.counting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.counting.AccessCounts.Kind;
import dev.warren.broker.counting.AccessCounts.Tally;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccessCountsTest {
  private long nowMs = 1_000;
  private final AccessCounts counts = new AccessCounts(() -> Instant.ofEpochMilli(nowMs));

  @Test
  void theFirstIsDueAtOnceAndItsRepeatsAfterAMinute() {
    counts.loggedIn("amqp", "ann", "10.0.0.1", "PLAIN");
    assertThat(counts.take(Kind.LOGINS, false)).map(Tally::count).containsExactly(1L);
    for (int i = 0; i < 3; i++) {
      nowMs++;
      counts.loggedIn("amqp", "ann", "10.0.0.1", "PLAIN");
    }
    assertThat(counts.take(Kind.LOGINS, false)).isEmpty();

    nowMs += AccessCounts.WINDOW_MS;

    assertThat(counts.take(Kind.LOGINS, false))
        .containsExactly(
            new Tally(
                new AccessCounts.Access("login.amqp", "ann", "10.0.0.1", null, "PLAIN"),
                3,
                1_001,
                1_003));
  }

  @Test
  void aFloodIsBoundedAndCountedAndHidesNoOtherKind() {
    for (int i = 0; i < 50_000; i++) {
      counts.loginRefused("api", "user" + i, "10.0.0.1", "wrong");
    }
    counts.messagesRead("ann", "10.0.0.2", "hr", "salaries");

    List<Tally> refusals = counts.take(Kind.REFUSALS, false);
    assertThat(refusals).hasSize(2 * AccessCounts.MAX_DISTINCT + 1);
    assertThat(refusals.stream().mapToLong(Tally::count).sum()).isEqualTo(50_000);
    assertThat(counts.take(Kind.READS, false))
        .map(tally -> tally.access().target())
        .containsExactly("salaries");
  }
}
