package dev.warren.tests.monitoring;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Holds the Grafana dashboard to what a cluster with a link serves. Needs {@code promtool}. */
@WarrenOnly
class DashboardTest {
  private static final Path DASHBOARD = Path.of("../docs/grafana-links.json");

  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static List<String> queries() throws IOException {
    return new ObjectMapper().readTree(DASHBOARD.toFile()).findValuesAsText("expr");
  }

  @Test
  void everyQueryIsValid(@TempDir Path directory) throws Exception {
    StringBuilder rules = new StringBuilder("groups:\n- name: dashboard\n  rules:\n");
    for (String query : queries()) {
      rules.append(
          "  - record: r%d\n    expr: '%s'\n"
              .formatted(rules.length(), query.replace("$__rate_interval", "1m")));
    }
    Promtool.run(
        "check", "rules", Files.writeString(directory.resolve("rules.yml"), rules).toString());
  }

  @Test
  void itNamesOnlyMetricsAndLabelsThatExist() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    Api api = cluster.node(1).api();
    api.put(
            "/api/parameters/shovel/%2F/link",
            """
            {"value": {"src-uri": "amqp://", "src-queue": "a", "dest-uri": "amqp://", "dest-queue": "b"}}
            """)
        .expect(201);
    List<String> queries = queries();
    assertThat(queries).hasSizeGreaterThan(15);
    eventually(
        () -> {
          String served =
              cluster.nodes().stream()
                  .map(node -> node.metrics().get("/metrics").text())
                  .collect(Collectors.joining());
          for (String query : queries) {
            List<String> metrics = all("(?:rabbitmq|warren)_\\w+", query);
            assertThat(metrics).as(query).hasSize(1);
            List<String> series = all("(?m)^" + metrics.get(0) + "[{ ].*", served);
            assertThat(series).as(query).isNotEmpty();
            assertThat(all("\\b(kind|vhost|link|replica|le)\\b", query))
                .allSatisfy(label -> assertThat(series.get(0)).contains(label + "=\""));
          }
        });
    for (String node : List.of("n1", "n2", "n3")) {
      assertThat(api.read("/api/nodes/" + node + "/memory").at("/memory/total/rss").asLong())
          .isPositive();
    }
  }

  private static List<String> all(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(MatchResult::group).toList();
  }
}
