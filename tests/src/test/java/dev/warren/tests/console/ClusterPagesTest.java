package dev.warren.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the console says while nodes are away. */
@WarrenOnly
class ClusterPagesTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @Test
  void pagesSayWhatIsMissingAndTheLastNodeIsDrainedOnlyAfterAWarning() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    Api api = cluster.node(1).api();
    String first = cluster.nameOf(cluster.node(1));
    String third = cluster.nameOf(cluster.node(3));
    api.put("/api/queues/%2F/copied", "{\"durable\":true}").expect(201);
    try (Browser browser = new Browser(api.base())) {
      browser.open("cluster").signIn("guest", "guest").counts("main .state.good", 3);
      cluster.node(3).kill();
      browser.shows("main", "incomplete: no answer from node " + third);
      api.put("/api/nodes/" + cluster.nameOf(cluster.node(2)) + "/drain", "").expect(204);
      browser
          .click("Drain")
          .shows("dialog", "Drain " + first, "the last node that serves clients")
          .submit();
      browser
          .counts("main .state.warn", 2)
          .click("Put back in service")
          .counts("main .state.good", 1);
      assertThat(browser.texts("main").get(0)).doesNotContain("majority");

      cluster.node(2).kill();
      browser.open("users").shows("main", "cannot reach a majority");
      browser
          .open("")
          .shows("main", "cannot reach a majority", "no figures for 1 queue")
          .shows(".figures", "Ready\nat least 0");
    }
  }
}
