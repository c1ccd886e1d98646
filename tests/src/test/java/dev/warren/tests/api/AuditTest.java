package dev.warren.tests.api;

import static dev.warren.tests.api.ApiTest.column;
import static dev.warren.tests.api.ApiTest.json;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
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
    assertThat(Files.readString(file)).contains("queue.put").doesNotContain("user.put");
    assertThat(column(api.read("/api/audit?page=2&page_size=1&name=ANN").path("items"), "action"))
        .containsExactly("user.put");
    try (Connection connection = warren.connect()) {
      assertThat(connection.getServerProperties().get("cluster_name")).hasToString("dc\n1");
    }
  }

  @Test
  void changesThatShareASyncEachHaveOneEntry(WarrenProcess warren) throws Exception {
    Api api = warren.start().api();
    List<String> names = IntStream.range(0, 200).mapToObj(number -> "q" + number).toList();
    ExecutorService callers = Executors.newFixedThreadPool(16);
    try {
      List<Callable<Object>> calls = new ArrayList<>();
      for (String name : names) {
        calls.add(() -> api.put("/api/queues/%2F/" + name, "{}").expect(201));
        calls.add(() -> api.delete("/api/queues/%2F/no-" + name).expect(404));
      }
      for (Future<Object> call : callers.invokeAll(calls)) {
        call.get();
      }
    } finally {
      callers.shutdown();
    }

    JsonNode entries = api.read("/api/audit");
    assertThat(column(entries, "target")).containsExactlyInAnyOrderElementsOf(names);
    assertThat(column(entries, "outcome")).containsOnly("done");
  }

  @Test
  void aClosedConnectionIsDescribed(WarrenProcess warren) throws Exception {
    Api api = warren.start().api();
    Connection one = warren.broker().factory().newConnection("billing");
    String name = api.read("/api/connections").at("/0/name").asText();
    api.delete("/api/connections/" + Api.encode(name)).expect(204);
    eventually(() -> assertThat(api.read("/api/connections")).isEmpty());
    Connection other = warren.broker().factory().newConnection("crm");
    api.delete("/api/connections/username/guest").expect(204);
    one.abort();
    other.abort();

    JsonNode entries = api.read("/api/audit");
    assertThat(column(entries, "vhost")).containsExactly("/", "/");
    assertThat(entries.at("/0/target").asText()).contains("all 1 of user 'guest'", "name 'crm'");
    assertThat(entries.at("/1/target").asText())
        .isEqualTo(name + " (user 'guest', vhost '/', name 'billing')");
  }

  @Test
  void entriesOutliveTheirNodeAndTheLossOfTheMajority() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    cluster.node(2).api().put("/api/vhosts/hr", "").expect(201);
    cluster.node(3).api().put("/api/queues/hr/q", json("{'durable':true}")).expect(201);
    Api first = cluster.node(1).api();
    assertThat(column(first.read("/api/audit"), "node")).containsExactly("n3", "n2");
    cluster.nodes().forEach(cluster::awaitVotes);
    cluster.node(3).kill();
    cluster.node(2).kill();
    JsonNode page = first.read("/api/audit?page=1");
    assertThat(column(page.path("items"), "node")).containsExactly("n3", "n2");
    assertThat(page.path("missing_nodes")).hasToString(json("['n2','n3']"));
    assertThat(Cli.of(first).run("audit").expect(0).err()).contains("no answer from nodes n2, n3");

    first.put("/api/vhosts/late", "").expect(503);
    first.put("/api/exchanges/hr/late", json("{'type':'fanout','durable':true}")).expect(503);
    assertThat(column(first.read("/api/audit?name=late"), "outcome"))
        .containsExactly("unconfirmed", "unconfirmed");
    first.post("/api/vhosts/hr/deletion/protection", "").expect(503);
    first.delete("/api/vhosts/hr").expect(503);
    Api second = cluster.node(2).start().api();
    eventually(
        () ->
            assertThat(column(second.read("/api/audit?name=late"), "outcome"))
                .containsExactly("done", "done"));
    eventually(
        () ->
            assertThat(column(second.read("/api/audit?name=vhost.delete"), "outcome"))
                .containsExactly("refused"));
    second.get("/api/exchanges/hr/late").expect(200);

    first.delete("/api/nodes/n3").expect(204);
    assertThat(column(second.read("/api/audit?name=queue.put"), "node")).containsExactly("n3");
  }

  @Test
  void aChangeHasItsEntryThoughItsNodeDiesBeforeTheAnswer() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    cluster.nodes().forEach(cluster::awaitVotes);
    Api first = cluster.node(1).api();
    Api second = cluster.node(2).api();
    // The answer waits for the frozen node, long after the others have made the change.
    cluster.node(3).signal("STOP");
    CompletableFuture<Api.Reply> answer =
        CompletableFuture.supplyAsync(() -> first.put("/api/users/ann", json("{'tags':''}")));
    eventually(() -> second.get("/api/users/ann").expect(200));

    cluster.node(1).kill();
    cluster.node(3).signal("CONT");

    JsonNode entries = second.read("/api/audit");
    assertThat(column(entries, "action")).containsExactly("user.put");
    assertThat(column(entries, "target")).containsExactly("ann");
    if (answer.handle((reply, cutOff) -> reply != null).join()) {
      assertThat(column(entries, "outcome")).containsExactly("done");
    }
  }
}
