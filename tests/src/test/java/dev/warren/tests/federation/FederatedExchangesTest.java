package dev.warren.tests.federation;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class FederatedExchangesTest extends FederationTest {
  @Test
  void bindingsTravelUpAndWantedMessagesDown() throws Exception {
    down.declare("q", "hr.*");
    down.upstream("up", up.uri());
    down.federate("^x$");
    up.awaitWanted("hr.*");
    up.publish("crm.lead", "unwanted");
    publish(up.channel, "x", "hr.hired", PERSISTENT.builder().userId("guest").build(), "wanted");

    Delivery delivery = Inbox.autoAck(down.channel, "q").next();
    assertThat(delivery.getBody()).asString().isEqualTo("wanted");
    assertThat(delivery.getEnvelope().getRoutingKey()).isEqualTo("hr.hired");
    assertThat(delivery.getProperties().getUserId()).isNull();
    List<?> places = (List<?>) delivery.getProperties().getHeaders().get("x-received-from");
    assertThat(places)
        .singleElement()
        .asString()
        .contains(
            "uri=" + up.uri().replace("guest:guest@", ""),
            "exchange=x",
            "redelivered=false",
            "vhost=" + up.vhost,
            "cluster-name=" + api.read("/api/cluster-name").path("name").asText());

    down.declare("other", "hr.*", "crm.#");
    up.awaitWanted("hr.*", "crm.#");
    down.channel.queueDelete("other");
    up.awaitWanted("hr.*");
  }

  @Test
  void aRingDeliversOnceToEachSite() throws Exception {
    List<Site> ring = List.of(up, down, site());
    for (int i = 0; i < ring.size(); i++) {
      ring.get(i).declare("q", "k");
      ring.get(i).upstream("next", ring.get((i + 1) % 3).localUri(), "'max-hops':9");
      ring.get(i).federate("^x$");
    }
    ring.forEach(site -> site.awaitWanted("k", "k"));
    up.publish("k", "first");
    awaitReady(down.channel, "q", 1);
    // It follows whatever the first has caused on each link.
    down.publish("k", "second");
    for (Site site : ring) {
      assertThat(Inbox.autoAck(site.channel, "q").nextBodies(2)).containsExactly("first", "second");
    }
  }

  @Test
  void maxHopsLimitsBindingsAndMessages() throws Exception {
    Site far = site();
    down.declare("q", "near");
    down.upstream("up", up.localUri());
    down.federate("^x$");
    far.declare("q", "near", "far");
    far.upstream("down", down.localUri());
    far.federate("^x$");
    down.awaitWanted("near", "far");
    up.awaitWanted("near");
    up.publish("near", "two hops");
    awaitReady(down.channel, "q", 1);
    down.publish("near", "one hop");
    awaitReady(far.channel, "q", 1);
    assertThat(drain(far.channel, "q")).containsExactly("one hop");

    far.upstream("down", down.localUri(), "'max-hops':2");
    up.awaitWanted("near", "near", "far");
    up.publish("far", "allowed");
    assertThat(Inbox.autoAck(far.channel, "q").nextBodies(1)).containsExactly("allowed");
    far.channel.queueDelete("q");
    up.awaitWanted("near");
  }

  @Test
  void aCatchAllPolicyLeavesTheHelpersOfMutualLinksAlone() throws Exception {
    up.upstream("other", down.localUri(), "'max-hops':5");
    down.upstream("other", up.localUri(), "'max-hops':5");
    for (Site site : List.of(up, down)) {
      site.channel.queueBind(
          site.channel.queueDeclare("q", false, true, false, null).getQueue(), "x", "k");
      site.policy("^(?!amq|q$)", "'federation-upstream':'other','message-ttl':0").expect(201);
    }
    for (Site site : List.of(up, down)) {
      site.awaitWanted("k");
      site.awaitLinks("running");
      assertThat(site.helpers("queues")).hasSize(1);
      assertThat(site.list("queues")).noneMatch(queue -> queue.has("policy"));
    }
    up.publish("k", "there");
    awaitReady(down.channel, "q", 1);
    down.publish("k", "back");
    assertThat(Inbox.autoAck(up.channel, "q").nextBodies(2)).containsExactly("there", "back");
  }

  @Test
  void aSetOverridesItsUpstreamAndAMissingExchangeIsDeclared() throws Exception {
    down.channel.exchangeDeclare("h", "headers", true);
    down.declare("q");
    down.channel.queueBind("q", "h", "", Map.of("x-match", "all-with-x", "x-kind", "a"));
    down.upstream("up", up.localUri(), "'exchange':'x'", "'expires':60000", "'message-ttl':50000");
    down.parameter(
            "federation-upstream-set",
            "some",
            "[{'upstream':'up','exchange':'theirs','trust-user-id':true},{'upstream':'absent'}]")
        .expect(201);
    down.policy("^h$", "'federation-upstream-set':'some'").expect(201);
    down.awaitLinks("running");

    BasicProperties marked =
        PERSISTENT.builder().userId("guest").headers(Map.of("x-kind", "a")).build();
    publish(up.channel, "theirs", "", marked, "m");
    assertThat(Inbox.autoAck(down.channel, "q").next().getProperties().getUserId())
        .isEqualTo("guest");
    assertThat(up.list("queues").get(0).path("arguments").toString())
        .contains("\"x-expires\":60000", "\"x-message-ttl\":50000");
  }

  @Test
  void helpersGoWithTheirLinkUnlessTheyAreToStay() throws Exception {
    Site kept = site();
    down.declare("q", "k");
    down.upstream("dc-tidy", up.uri());
    down.upstream("dc-kept", kept.localUri(), "'resource-cleanup-mode':'never'");
    down.upstream("unmatched", up.uri());
    down.policy("^x$", "'federation-upstream-pattern':'^dc-'").expect(201);
    down.awaitLinks("running", "running");
    assertThat(up.helpers("queues")).hasSize(1);

    down.unfederate();
    down.awaitLinks();
    eventually(() -> assertThat(up.helpers("queues")).isEmpty());
    eventually(() -> assertThat(up.helpers("exchanges")).isEmpty());
    kept.awaitWanted("k");
  }

  @Test
  void theExchangeTypeThatRabbitMqDeclaresStopsLoops() throws Exception {
    Map<String, Object> limit =
        Map.of("x-max-hops", 2L, "x-downstream-name", "dc2", "x-downstream-vhost", "v");
    up.channel.exchangeDeclare("gate", "x-federation-upstream", true, false, limit);
    up.declare("q");
    up.channel.queueBind("q", "gate", "");
    Map<String, Object> elsewhere = Map.of("cluster-name", "dc2", "vhost", "other");
    sendFrom("fresh", List.of());
    sendFrom("one hop", List.of(elsewhere));
    sendFrom("two hops", List.of(elsewhere, elsewhere));
    sendFrom("been there", List.of(Map.of("cluster-name", "dc2", "vhost", "v")));
    assertThat(drain(up.channel, "q")).containsExactly("fresh", "one hop");

    assertThatThrownBy(() -> up.channel.exchangeDeclare("bare", "x-federation-upstream"))
        .hasStackTraceContaining("Argument x-max-hops missing");
  }

  private void sendFrom(String body, List<Map<String, Object>> places) throws Exception {
    Map<String, Object> headers = Map.of("x-received-from", places);
    publish(up.channel, "gate", "", PERSISTENT.builder().headers(headers).build(), body);
  }
}
