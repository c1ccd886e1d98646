package dev.warren.tests.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Messages;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** More index entries than a shard keeps on its heap, so that pages are spilled, one packed. */
final class Backlog {
  private static final int QUEUES = 260;
  private static final List<String> BODIES =
      IntStream.range(0, 512).mapToObj(Integer::toString).toList();

  private Backlog() {}

  static void make(StoredMessages host) throws Exception {
    host.declare("packed", Map.of());
    Messages.send(host.channel, "packed", BODIES.toArray(String[]::new));
    for (int i = 0; i < 400; i++) {
      host.channel.basicGet("packed", true);
    }
    host.channel.exchangeDeclare("wide", "fanout", true);
    for (int i = 0; i < QUEUES; i++) {
      host.declare("wide-" + i, Map.of());
      host.channel.queueBind("wide-" + i, "wide", "");
    }
    Messages.publish(host.channel, "wide", "", Messages.PERSISTENT, BODIES.toArray(String[]::new));
  }

  static void check(StoredMessages host) throws Exception {
    assertThat(host.take("packed", 112)).isEqualTo(BODIES.subList(400, 512));
    for (int i = 0; i < QUEUES; i++) {
      assertThat(host.take("wide-" + i, BODIES.size())).isEqualTo(BODIES);
    }
  }
}
