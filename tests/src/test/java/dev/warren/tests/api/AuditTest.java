package dev.warren.tests.api;

import static dev.warren.tests.api.ApiTest.column;
import static dev.warren.tests.api.ApiTest.json;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class AuditTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @Test
  void keepsWhatSucceededAcrossACrashAndIntoANewFile(WarrenProcess warren) throws Exception {
    Api api = warren.start().api();
    long before = System.currentTimeMillis();
    api.put("/api/users/ann", json("{'password':'hunter2','tags':'administrator'}")).expect(201);
    api.as("ann", "hunter2").put("/api/cluster-name", json("{'name':'dc\\n1'}")).expect(204);
    api.put("/api/queues/%2F/q", "{oops").expect(400);
    api.post("/api/definitions?dry_run=true", "{}").expect(200);
    warren.kill();
    // Half an entry, long enough to fill the file.
    Path file = warren.dataDirectory().resolve("audit.jsonl");
    Files.writeString(file, "{\"time\":" + " ".repeat(4 << 20), StandardOpenOption.APPEND);
    assertThat(warren.output() + Files.readString(file)).doesNotContain("hunter2");

    warren.start();
    api.put("/api/queues/%2F/q", "{}").expect(201);
    JsonNode entries = api.read("/api/audit");
    assertThat(column(entries, "action"))
        .containsExactly("queue.put", "cluster_name.put", "user.put");
    assertThat(column(entries, "user")).containsExactly("guest", "ann", "guest");
    assertThat(column(entries, "target")).containsExactly("q", "dc\n1", "ann");
    assertThat(column(entries, "address")).containsOnly("127.0.0.1");
    assertThat(entries.at("/2/time").asLong()).isBetween(before, System.currentTimeMillis());
    assertThat(Files.readAllLines(file)).hasSize(1);
    assertThat(column(api.read("/api/audit?page=2&page_size=1&name=ANN").path("items"), "action"))
        .containsExactly("user.put");
    try (Connection connection = warren.connect()) {
      assertThat(connection.getServerProperties().get("cluster_name")).hasToString("dc\n1");
    }
  }

  @Test
  void anyNodeShowsAllAndNamesThoseThatAreSilent() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    cluster.node(2).api().put("/api/vhosts/hr", "").expect(201);
    cluster.node(3).api().put("/api/queues/hr/q", json("{'durable':true}")).expect(201);
    Api first = cluster.node(1).api();
    eventually(
        () -> assertThat(column(first.read("/api/audit"), "node")).containsExactly("n3", "n2"));

    cluster.node(3).kill();
    eventually(
        () -> {
          JsonNode page = first.read("/api/audit?page=1");
          assertThat(column(page.path("items"), "action")).containsExactly("vhost.put");
          assertThat(page.path("missing_nodes")).hasToString(json("['n3']"));
        });
  }
}
