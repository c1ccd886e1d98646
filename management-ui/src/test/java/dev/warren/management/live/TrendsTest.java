package dev.warren.management.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.management.http.Json;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.Throughput;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TrendsTest {
  private final Trends<String> trends = new Trends<>();

  private Optional<Double> rateAt(long second, long ready) {
    QueueDepth depth = new QueueDepth(1, ready, 0, 0, 0, 0, 0);
    return trends
        .observe("q", new Trends.Reading(second * 1_000, depth, Throughput.NONE))
        .map(
            span -> {
              ObjectNode json = Json.object();
              span.putLengths(json, false);
              return json.at("/messages_details/rate").asDouble();
            });
  }

  @Test
  void aRateCoversTheTimeSinceAnEarlierRequestOfSomeSecondsAgo() {
    assertThat(rateAt(0, 100)).isEmpty();
    assertThat(rateAt(1, 110)).contains(10.0);
    assertThat(rateAt(60, 40)).contains(-1.0);
    assertThat(rateAt(61, 39)).contains(-1.0);
    assertThat(rateAt(70, 90)).contains(5.0);
  }
}
