package dev.warren.broker.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.broker.mesh.Talk;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConnectionLimitsTest extends LiveBroker {
  @BeforeEach
  void declare() {
    admit("u", "/");
    define("{'queues':[{'vhost':'/','name':'q'}]}");
  }

  @Test
  void oneConnectionCannotTakeAllOfAShardsMarks() {
    LocalClient client = connect("u", "/");
    for (int sender = 0; sender < 1_000; sender++) {
      client.number(sender, 0, "q");
    }
    client.number(5, 1, "q");
    assertThatThrownBy(() -> client.number(1_000, 0, "q"))
        .hasMessageContaining("at most 1000 senders");
  }

  @Test
  void aPeersFifthConnectionClosesItsFirst() throws InterruptedException {
    broker.mesh().site().configure("here", "^md");
    List<LocalClient> links = Stream.generate(() -> connect("u", "/")).limit(5).toList();
    links.forEach(link -> link.greet(new Talk.Greeting("there", "here", "0".repeat(64))));
    assertThat(links.get(0).nextEvent()).contains("site 'there' has newer connections to 'here'");
    assertThat(links.get(1).ready("q")).isZero();
  }
}
