package dev.warren.tests.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Cli;
import org.junit.jupiter.api.Test;

class BenchTest extends BrokerTest {
  private Cli bench() {
    return new Cli()
        .with("WARREN_BENCH_URI", broker.uri().toString())
        .with("WARREN_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
  }

  @Test
  void measuresEachKindOfWorkloadAndLeavesNoQueue(Api api) throws Exception {
    JsonNode rows =
        bench()
            .run(
                "bench fanout latency --warmup 0 --seconds 1 --rounds 1 --rate 200 --json"
                    .split(" ", -1))
            .json();
    JsonNode replay =
        bench().run("bench replay --records 2000 --rounds 1 --json".split(" ", -1)).json();

    assertThat(rows.findValuesAsText("workload")).containsExactly("fanout", "latency");
    assertThat(rows.get(1).get("p99_us").asLong())
        .isPositive()
        .isGreaterThanOrEqualTo(rows.get(1).get("p50_us").asLong());
    assertThat(replay.get(0).get("messages_per_second").asLong()).isPositive();
    assertThat(api.get("/api/queues").text()).doesNotContain("warren-bench");
  }

  @Test
  void failsWhenTheBrokerLosesAMessage(Api api) throws Exception {
    String policy = "/api/policies/%2F/" + uniqueName();
    api.put(policy, "{\"pattern\":\"^warren-bench-\",\"definition\":{\"max-length\":5}}")
        .expect(201);
    try {
      Cli.Result result = bench().run("bench", "durable", "--records", "10").expect(1);

      assertThat(result.err()).contains("expected message 0, and got 5");
    } finally {
      api.delete(policy).expect(204);
    }
  }

  @Test
  void measuresOverAmqp10() throws Exception {
    JsonNode rows =
        bench().run("bench amqp10 --records 3000 --rounds 1 --json".split(" ", -1)).json();

    assertThat(rows.get(0).get("messages_per_second").asLong()).isPositive();
  }
}
