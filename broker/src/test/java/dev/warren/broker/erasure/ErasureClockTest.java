package dev.warren.broker.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.LiveBroker;
import dev.warren.broker.LocalClient;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.state.Erasure;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ErasureClockTest extends LiveBroker {
  @Test
  void aClockThatIsBehindAnErasureLosesNoLaterMessage() throws Exception {
    admit("u", "/");
    declare("/", "q", FieldTable.EMPTY);
    long cutoffMs = System.currentTimeMillis() + TimeUnit.HOURS.toMillis(1);
    Erasure erasure =
        new Erasure(
            7, "/", "id", Erasure.hashOf(Octets.of("ann")), cutoffMs, null, List.of(), false);
    commit(new Change.PutErasure(ErasureRecord.of(erasure, "admin")));
    restart();

    LocalClient client = connect("u", "/");
    client.setHeaders(FieldTable.builder().put("id", "ann").build());
    client.send("q", "later");

    assertThat(client.drain("q")).containsExactly("later");
    assertThat(broker.erasures().begin("/", "id", "ann", false, "admin").join().cutoffMs())
        .as("the next erasure, which must cover that message")
        .isGreaterThan(cutoffMs);
  }
}
