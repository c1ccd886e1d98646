package dev.warren.federation.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.Broker;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClientLimits;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ClusterName;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.federation.definition.Upstream;
import dev.warren.queues.definition.QueueType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefaultSiteNameTest {
  @ParameterizedTest
  @CsvSource({
    "true, true, warren",
    "true, false, warren-[0-9a-f]{8}",
    "false, true, warren-[0-9a-f]{8}"
  })
  void onlyDataThatHasFederatedKeepsTheNodesName(
      boolean hasUpstream, boolean hasRunLinks, String name, @TempDir Path data)
      throws IOException {
    var options =
        new BrokerOptions(
            "warren",
            data,
            1,
            new ClientLimits(1 << 20, 60_000, QueueType.CLASSIC),
            0,
            Long.MAX_VALUE);
    try (Broker broker = Broker.open(options, Throwable::printStackTrace)) {
      List<Change> older =
          new ArrayList<>(List.of(new Change.PutVhost(VhostDefinition.named("/"))));
      if (hasUpstream) {
        older.add(
            new Change.PutParameter(
                new Parameter("/", Upstream.COMPONENT, "up", "{\"uri\":\"amqp://\"}")));
      }
      broker.topologyLog().commit(older).join();
      if (hasRunLinks) {
        LinkRecords.identity(broker, new LinkId("federation", "/", "link")).join();
      }

      DefaultSiteName.ensure(broker, "warren").join();

      assertThat(ClusterName.of(broker.topology(), "")).matches(name);
    }
  }
}
