package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.faults.CheckedConsumer;
import dev.warren.tests.faults.Checker;
import dev.warren.tests.faults.Checker.Faults;
import dev.warren.tests.faults.NumberedPublisher;
import dev.warren.tests.harness.WarrenProcess;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A publisher and a consumer on each node. Every message goes to two queues for each node: one that
 * is consumed as it fills, and one that is read at the end.
 */
final class Traffic implements AutoCloseable {
  private static final String EXCHANGE = "traffic";

  final Map<WarrenProcess, NumberedPublisher> publishers = new LinkedHashMap<>();
  final Map<WarrenProcess, CheckedConsumer> consumers = new LinkedHashMap<>();
  private final Map<String, Checker> checkers = new LinkedHashMap<>();
  private final List<WarrenProcess> nodes;

  Traffic(List<WarrenProcess> nodes) throws Exception {
    this(nodes, 1);
  }

  /** At this part of the usual rate. */
  Traffic(List<WarrenProcess> nodes, double pace) throws Exception {
    this.nodes = nodes;
    try (Connection connection = nodes.get(0).connect()) {
      Channel channel = connection.createChannel();
      channel.exchangeDeclare(EXCHANGE, "fanout", true);
      for (String kind : List.of("live-", "audit-")) {
        for (int i = 0; i < nodes.size(); i++) {
          channel.queueDeclare(kind + i, true, false, false, null);
          channel.queueBind(kind + i, EXCHANGE, "");
          checkers.put(kind + i, new Checker());
        }
      }
    }
    // The work grows with the square of the nodes, and all share one machine. A node can catch up
    // only if that has time to spare.
    double share = pace * Math.pow(3.0 / nodes.size(), 2);
    for (int i = 0; i < nodes.size(); i++) {
      WarrenProcess node = nodes.get(i);

      String queue = "live-" + (i + 1) % nodes.size();
      publishers.put(
          node, NumberedPublisher.start(node.broker(), EXCHANGE, "", checkers.values(), share));
      consumers.put(node, CheckedConsumer.start(node.broker(), queue, checkers.get(queue)));
    }
  }

  void awaitProgress(Collection<WarrenProcess> on) {
    NumberedPublisher.awaitProgress(on.stream().map(publishers::get).toList());
  }

  /** Stops publishing and reads the rest. Every node must be up. */
  void finishAndCheck() throws Exception {
    awaitProgress(nodes);
    publishers.values().forEach(NumberedPublisher::close);
    for (var each : checkers.entrySet()) {
      if (each.getKey().startsWith("audit-")) {
        CheckedConsumer.audit(nodes.get(0).broker(), each.getKey(), each.getValue());
      }
      eventually(
          () -> assertThat(each.getValue().faults()).as(each.getKey()).isEqualTo(Faults.NONE));
    }
    assertThat(publishers.values()).allMatch(publisher -> publisher.nacks() == 0);
  }

  long confirmed() {
    return checkers.get("audit-0").confirmedCount();
  }

  @Override
  public void close() {
    consumers.values().forEach(CheckedConsumer::close);
    publishers.values().forEach(NumberedPublisher::close);
  }
}
