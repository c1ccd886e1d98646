package dev.warren.tests.mesh;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.erasure.Erasing;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code dc1} dials {@code dc2} through a slow relay. Only {@code dc2} accepts erasures. */
@WarrenOnly
class MeshErasureTest {
  @RegisterExtension static final Sites SITES = new Sites();

  private static WarrenProcess dc1;
  private static WarrenProcess dc2;
  private static Proxy relay;

  @BeforeAll
  static void start() throws Exception {
    dc1 = SITES.named("dc1").withSettings(Meshes.EXCHANGES).launch();
    dc2 = SITES.named("dc2").withSettings(Meshes.EXCHANGES, "mesh.accept_erasures = true").start();
    assertThat(dc1.awaitPortOrExit()).isTrue();
    for (WarrenProcess site : List.of(dc1, dc2)) {
      try (Connection connection = site.connect()) {
        Channel channel = connection.createChannel();
        channel.exchangeDeclare("md", "topic", true);
        Meshes.subscribe(channel, "q", "md", "#");
      }
    }
    dc2.api().put("/api/users/link", "{\"password\":\"link\",\"tags\":\"\"}").expect(201);
    dc2.api()
        .put(
            "/api/permissions/%2F/link",
            "{\"configure\":\"\",\"write\":\"^md$\",\"read\":\"^(md|q)$\"}")
        .expect(201);
    relay = new Proxy(dc2.port());
    relay.delay(Duration.ofMillis(50));
    Meshes.dial(dc1, "/", "dc2", "amqp://link:link@127.0.0.1:" + relay.port());
    Meshes.settle(dc1, dc2);
  }

  @AfterAll
  static void stop() throws IOException {
    relay.close();
  }

  private static void publish(WarrenProcess site, String exchange, String key, String body)
      throws Exception {
    try (Connection connection = site.connect()) {
      Erasing.publish(connection.createChannel(), exchange, "q", key, body);
    }
  }

  private static List<String> drain(WarrenProcess site) throws Exception {
    Meshes.settle(dc1, dc2);
    try (Connection connection = site.connect()) {
      return Messages.drain(connection.createChannel(), "q");
    }
  }

  @Test
  void aSiteThatIsAwayErasesWhenItReturnsThoughBothAreKilled() throws Exception {
    publish(dc1, "md", "ann", "secret-crossed");
    publish(dc2, "", "ann", "not through the mesh");
    Meshes.settle(dc1, dc2);
    relay.reject(true);
    relay.cut();
    publish(dc1, "md", "ann", "secret-outbound");
    publish(dc2, "md", "ann", "secret-inbound");

    String receipt = Erasing.begin(dc1, "ann");
    dc1.kill();
    publish(dc2, "md", "ann", "later at dc2");
    dc2.kill();
    dc1.launch();
    dc2.start();
    assertThat(dc1.awaitPortOrExit()).isTrue();
    publish(dc1, "md", "ann", "later at dc1");
    eventually(
        () ->
            assertThat(dc1.api().read(receipt).path("outstanding").findValuesAsText("site"))
                .containsExactly("dc2"));
    relay.reject(false);

    assertThat(Erasing.counts(Erasing.awaitDone(dc1, receipt)))
        .contains("dc1 q 2", "dc1 amq.mesh.dc2 1", "dc2 q 2");
    Erasing.assertGone(dc1, "secret-");
    Erasing.assertGone(dc2, "secret-");
    assertThat(drain(dc1)).containsExactly("later at dc1", "later at dc2");
    assertThat(drain(dc2))
        .containsExactlyInAnyOrder("not through the mesh", "later at dc2", "later at dc1");
  }

  @Test
  void eventsThatAreUnderWayAreErasedAndLaterOnesAreNot() throws Exception {
    try (Connection one = dc1.connect();
        Connection two = dc2.connect()) {
      Channel atOne = one.createChannel();
      Channel atTwo = two.createChannel();
      relay.delay(Duration.ofMillis(300));
      Erasing.publish(atOne, "md", "q", "ben", "hidden-outbound");
      Erasing.publish(atTwo, "md", "q", "ben", "hidden-inbound");
      String receipt = Erasing.begin(dc1, "ben");
      Erasing.publish(atOne, "md", "q", "ben", "later at dc1");
      Erasing.publish(atTwo, "md", "q", "ben", "later at dc2");
      relay.delay(Duration.ofMillis(50));
      Erasing.awaitDone(dc1, receipt);
    }
    for (WarrenProcess site : List.of(dc1, dc2)) {
      assertThat(drain(site)).containsExactlyInAnyOrder("later at dc1", "later at dc2");
      Erasing.assertGone(site, "hidden-");
    }
  }

  @Test
  void aPeerNamesOnlyTheQueuesThatTheLinkMayRead() throws Exception {
    try (Connection connection = dc2.connect()) {
      Meshes.subscribe(connection.createChannel(), "layoffs", "md", "#");
      publish(dc2, "md", "dee", "gone");
      Meshes.settle(dc1, dc2);
      JsonNode receipt = Erasing.awaitDone(dc1, Erasing.begin(dc1, "dee"));
      assertThat(Erasing.counts(receipt)).contains("dc2 q 1", "dc2  1");
      assertThat(receipt.toString()).contains("other-queues").doesNotContain("layoffs");
      connection.createChannel().queueDelete("layoffs");
    }
  }

  /** A third site's erasure judges it by that time. */
  @Test
  void anEventThatHasWaitedForTheLinkKeepsTheTimeOfItsPublish() throws Exception {
    relay.reject(true);
    relay.cut();
    publish(dc1, "md", "eve", "late");
    long publishedMs = System.currentTimeMillis();
    eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(publishedMs + 300));
    relay.reject(false);
    Meshes.settle(dc1, dc2);
    assertThat(dc2.api().read("/api/queues/%2F/q/messages").findValue("published_at").asLong())
        .isLessThanOrEqualTo(publishedMs);
    assertThat(drain(dc1)).containsExactly("late");
    assertThat(drain(dc2)).containsExactly("late");
  }

  @Test
  void aDryRunCountsAtAPeerAndOneWithoutTheSettingRefuses() throws Exception {
    publish(dc2, "md", "cho", "kept at dc1");
    Meshes.settle(dc1, dc2);
    assertThat(Erasing.counts(Erasing.dryRun(dc1, "cho"))).contains("dc1 q 1", "dc2 q 1");

    JsonNode receipt = Erasing.awaitDone(dc2, Erasing.begin(dc2, "cho"));
    assertThat(receipt.path("sites").findValuesAsText("state")).containsExactly("done", "refused");
    assertThat(drain(dc1)).containsExactly("kept at dc1");
    assertThat(drain(dc2)).isEmpty();
  }
}
