package dev.warren.broker.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.broker.json.Document;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.codec.FieldTable;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Policies that come and go while queues hold messages and have consumers. */
class LivePolicyTest extends LiveBroker {
  private LocalClient client;

  @BeforeEach
  void connectClient() {
    admit("ann", "v");
    declare("v", "q", FieldTable.EMPTY);
    declare("v", "dead", FieldTable.EMPTY);
    commit(
        new Change.AddExchange(
            new ExchangeDefinition("v", "x", "direct", true, false, false, FieldTable.EMPTY), null),
        new Change.AddBinding(new Binding("v", "amq.fanout", "dead", true, "", FieldTable.EMPTY)));
    client = connect("ann", "v");
  }

  @Test
  void aLengthLimitTrimsWhatIsThereAndEndsWithItsPolicy() throws Exception {
    client.send("q", "1", "2", "3");
    client.consume("dead");

    policy("^q$", "'max-length': 1, 'dead-letter-exchange': 'amq.fanout'");
    assertThat(client.nextEvent()).isEqualTo("1");
    assertThat(client.nextEvent()).isEqualTo("2");

    commit(new Change.RemovePolicy("v", false, "p"));
    client.send("q", "4");
    assertThat(client.drain("q")).containsExactly("3", "4");
  }

  @Test
  void aTtlAppliesToWhatIsPublishedAfterIt() throws Exception {
    client.send("q", "before");
    client.consume("dead");

    policy("^q$", "'message-ttl': 1, 'dead-letter-exchange': 'amq.fanout'");
    client.send("q", "after");

    assertThat(client.nextEvent()).isEqualTo("after");
    assertThat(client.drain("q")).containsExactly("before");
  }

  @Test
  void anAlternateExchangeReachesAPublisherThatRepeatsItself() {
    client.publish("x", "key", "before");
    policy("^x$", "'alternate-exchange': 'amq.fanout'");
    client.publish("x", "key", "during");
    commit(new Change.RemovePolicy("v", false, "p"));
    client.publish("x", "key", "after");

    assertThat(client.drain("dead")).containsExactly("during");
  }

  @Test
  void aRaisedPrefetchCapFeedsAWaitingConsumer() throws Exception {
    policy("^q$", "'max-prefetch': 1");
    client.send("q", "1", "2", "3");
    client.consume("q");
    assertThat(client.nextEvent()).isEqualTo("1");
    assertThat(client.ready("q")).isEqualTo(2);

    policy("^q$", "'max-prefetch': 2");

    assertThat(client.nextEvent()).isEqualTo("2");
    assertThat(client.ready("q")).isEqualTo(1);
  }

  @Test
  void aPolicyOutlivesARestart() throws Exception {
    policy("^q$", "'max-message-size': 3");

    restart();

    client = connect("ann", "v");
    assertThat(client.publish("", "q", "abc")).isTrue();
    assertThat(client.publish("", "q", "abcd")).isFalse();
  }

  private void policy(String pattern, String definition) {
    byte[] json = ("{" + definition.replace('\'', '"') + "}").getBytes(StandardCharsets.UTF_8);
    FieldTable keys = TableJson.read(Document.parse("policy", json).root());
    commit(new Change.PutPolicy(new Policy("v", false, "p", pattern, "all", 0, keys)));
  }
}
