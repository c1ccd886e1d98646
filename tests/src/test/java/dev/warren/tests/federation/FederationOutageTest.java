package dev.warren.tests.federation;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.faults.CheckedConsumer;
import dev.warren.tests.faults.Checker;
import dev.warren.tests.faults.NumberedPublisher;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import org.junit.jupiter.api.Test;

@WarrenOnly
class FederationOutageTest extends FederationTest {
  private final Checker checker = new Checker();

  @Test
  void cutsNeitherLoseNorRepeatWhatAnExchangeCarries() throws Exception {
    try (Proxy proxy = new Proxy(broker.uri().getPort())) {
      down.declare("q", "k", "old");
      down.upstream("up", up.uri(proxy.port()), "'reconnect-delay':1");
      down.federate("^x$");
      up.awaitWanted("k", "old");
      try (var publisher = NumberedPublisher.start(up.broker, "x", "k", List.of(checker))) {
        loseAcksAndCut(proxy, publisher, () -> {});
        loseAcksAndCut(proxy, publisher, () -> down.channel.queueUnbind("q", "x", "old"));
        up.awaitWanted("k");
      }
      awaitReady(down.channel, "q", checker.confirmedCount());
      CheckedConsumer.audit(down.broker, "q", checker);
      assertThat(checker.faults()).isEqualTo(Checker.Faults.NONE);
      down.unfederate();
      up.awaitWanted();
    }
  }

  @Test
  void cutsNeitherLoseNorRepeatWhatAQueuePulls() throws Exception {
    try (Proxy proxy = new Proxy(broker.uri().getPort());
        var consumer = consumeDownstream()) {
      up.declare("q");
      down.upstream("up", up.uri(proxy.port()), "'reconnect-delay':1");
      down.federate("^q$");
      try (var publisher = NumberedPublisher.start(up.broker, "", "q", List.of(checker))) {
        loseAcksAndCut(proxy, publisher, () -> {});
        loseAcksAndCut(proxy, publisher, () -> {});
      }
      eventually(() -> assertThat(checker.faults()).isEqualTo(Checker.Faults.NONE));
      assertThat(consumer.connections()).isOne();
    }
  }

  private CheckedConsumer consumeDownstream() throws Exception {
    down.declare("q");
    return CheckedConsumer.start(down.broker, "q", checker);
  }

  private interface Action {
    void run() throws Exception;
  }

  /** The upstream is left with messages that it does not know to have arrived. */
  private void loseAcksAndCut(Proxy proxy, NumberedPublisher publisher, Action meanwhile)
      throws Exception {
    publisher.awaitProgress();
    down.awaitLinks("running");
    proxy.swallow(true, false);
    meanwhile.run();
    publisher.awaitProgress();
    proxy.swallow(false, false);
    proxy.cut();
  }
}
