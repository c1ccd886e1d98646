package dev.warren.federation.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.TestParameters;
import dev.warren.federation.definition.Upstream;
import dev.warren.federation.endpoint.FakeEndpoint;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.routing.HopLimit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExchangeHopTest {
  private static ExchangeHop hop(int maxHops, boolean trustsUserId) {
    Upstream upstream =
        Upstream.read(
            "/",
            "up",
            TestParameters.fields("'uri': 'amqp://localhost/v', 'trust-user-id': " + trustsUserId));
    ExchangeDefinition exchange =
        new ExchangeDefinition("/", "federated", "topic", true, false, false, FieldTable.EMPTY);
    return new ExchangeHop(
        new ExchangeLink(exchange, new Upstreams.Authored(upstream, "ann")),
        FakeEndpoint.foreign(),
        new HopLimit(maxHops, "here", "/"));
  }

  /** A message of user {@code ann} that has been at these sites, the latest first. */
  private static LinkMessage receivedFrom(String... sites) {
    List<FieldValue> hops =
        Stream.of(sites)
            .<FieldValue>map(
                site ->
                    FieldValue.of(
                        FieldTable.builder().put("cluster-name", site).put("vhost", "/").build()))
            .toList();
    BasicProperties properties = ShovelJson.properties(TestParameters.fields("'user_id': 'ann'"));
    return FakeEndpoint.message(
        "x",
        "k",
        properties.withHeaders(
            FieldTable.EMPTY.with(HopLimit.RECEIVED_FROM, new FieldValue.Array(hops))),
        "body");
  }

  @Test
  void aMessageGoesToTheFederatedExchangeWithItsHopFirst() {
    LinkMessage message = receivedFrom("origin");

    assertThat(hop(2, false).apply(message)).isTrue();
    assertThat(message.address().exchange()).isEqualTo("federated");
    assertThat(message.address().routingKey().text()).isEqualTo("k");
    assertThat(HopLists.in(message.properties().header(HopLimit.RECEIVED_FROM)))
        .map(hop -> ((FieldValue.Table) hop).value().text("cluster-name"))
        .containsExactly("there", "origin");
  }

  @Test
  void aMessageThatHasUsedItsHopsIsSkipped() {
    assertThat(hop(1, false).apply(receivedFrom())).isTrue();
    assertThat(hop(1, false).apply(receivedFrom("a"))).isFalse();
    assertThat(hop(2, false).apply(receivedFrom("a", "b"))).isFalse();
  }

  @Test
  void aMessageNeverReturnsToWhereItHasBeen() {
    assertThat(hop(10, false).apply(receivedFrom("a", "here"))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"true, ann", "false,"})
  void theUserIdCrossesOnlyFromATrustedUpstream(boolean trusted, String userId) {
    LinkMessage message = receivedFrom();
    hop(1, trusted).apply(message);

    assertThat(message.properties().userId()).isEqualTo(userId);
  }
}
