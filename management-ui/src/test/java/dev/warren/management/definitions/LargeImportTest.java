package dev.warren.management.definitions;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.LiveBroker;
import dev.warren.broker.json.Document;
import dev.warren.broker.topology.NodeRules;
import dev.warren.queues.definition.QueueType;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LargeImportTest extends LiveBroker {
  /** A zero takes two bytes in JSON and nine in the log, which is the most that an entry grows. */
  @Test
  void theLargestEntriesFitTheLogAndSpanItsSegments() throws Exception {
    String queue =
        "{'name': 'q%d', 'vhost': 'v', 'arguments': {'x': [" + "0,".repeat(32_000) + "0]}}";
    String json =
        IntStream.range(0, 70)
            .mapToObj(queue::formatted)
            .collect(joining(",", "{'vhosts': [{'name': 'v'}], 'queues': [", "]}"));
    Document document =
        Document.parse("test.json", json.replace('\'', '"').getBytes(StandardCharsets.UTF_8));
    Import.check(broker.topology(), NodeRules.of(QueueType.CLASSIC), List.of(document))
        .commit(broker.services())
        .join();
    JsonNode before = Export.all(broker.topology());

    restart();

    assertThat(broker.topology().queues()).hasSize(70);
    assertThat(Export.all(broker.topology()).equals(before)).isTrue();
  }
}
