package dev.warren.tests.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Needs Prometheus's {@code promtool} on the path. */
class AlertRulesTest {
  private static final Path RULES = Path.of("../docs/alerts.yml");
  private static final Path CASES = Path.of("../docs/alerts-test.yml");

  @Test
  void theRulesFireWhenTheyShould() throws Exception {
    Promtool.run("test", "rules", CASES.toString());
  }

  @Test
  void everyRuleHasACase() throws IOException {
    assertThat(names(CASES, "alertname")).isNotEmpty().hasSameElementsAs(names(RULES, "alert"));
  }

  private static List<String> names(Path file, String key) throws IOException {
    return Pattern.compile("- " + key + ": (\\w+)")
        .matcher(Files.readString(file))
        .results()
        .map(found -> found.group(1))
        .toList();
  }
}
