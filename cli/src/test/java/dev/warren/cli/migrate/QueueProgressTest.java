package dev.warren.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueProgressTest {
  private static final long NEVER = -1;
  private static final long BEGAN_MS = 10_000;

  /** A queue with rates per second, of which the last three messages are always under way. */
  private record Model(long backlog, long inflow, long capacity) {
    long published(long atMs) {
      return backlog + inflow * atMs / 1000;
    }

    long acknowledged(long atMs) {
      return Math.max(0, Math.min(capacity * atMs / 1000, published(atMs) - (inflow > 0 ? 3 : 0)));
    }

    /** The two counts are renewed every five seconds, and this far apart. */
    long pastAtMs(long offsetMs) {
      QueueProgress progress = new QueueProgress();
      for (long nowMs = BEGAN_MS; nowMs < 300_000; nowMs += 500) {
        long sizedMs = nowMs - nowMs % 5_000;
        ObjectNode row = Json.object().put("messages", published(sizedMs) - acknowledged(sizedMs));
        row.putObject("message_stats").put("ack", acknowledged(nowMs - (nowMs + offsetMs) % 5_000));
        if (progress.isPast(nowMs - BEGAN_MS, row)) {
          return nowMs;
        }
      }
      return NEVER;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 50",
    "0, 40, 50",
    "1500, 0, 50",
    "1500, 25, 50",
    "1500, 50, 50",
    "1500, 51, 50"
  })
  void isPastOnlyOnceAllThatWasThereIsAcknowledged(long backlog, long inflow, long capacity) {
    Model queue = new Model(backlog, inflow, capacity);
    long goneMs = Math.max(BEGAN_MS, 1000 * queue.published(BEGAN_MS) / capacity);

    for (long offsetMs = 0; offsetMs < 5_000; offsetMs += 500) {
      long pastMs = queue.pastAtMs(offsetMs);

      assertThat(pastMs).isBetween(goneMs, goneMs + 35_000);
      assertThat(queue.acknowledged(pastMs)).isGreaterThanOrEqualTo(queue.published(BEGAN_MS));
    }
  }

  @Test
  void aQueueThatStandsStillNeverIs() {
    assertThat(new Model(1, 0, 0).pastAtMs(0)).isEqualTo(NEVER);
  }

  @Test
  void aQueueWithoutCountsNeverIs() {
    assertThat(new QueueProgress().isPast(60_000, Json.object())).isFalse();
  }
}
