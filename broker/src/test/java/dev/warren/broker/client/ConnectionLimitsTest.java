package dev.warren.broker.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.codec.FieldTable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConnectionLimitsTest extends LiveBroker {
  @BeforeEach
  void declareQueue() {
    admit("u", "/");
    declare("/", "q", FieldTable.EMPTY);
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
}
