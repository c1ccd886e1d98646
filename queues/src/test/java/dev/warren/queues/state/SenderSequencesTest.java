package dev.warren.queues.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.junit.jupiter.api.Test;

class SenderSequencesTest {
  @Test
  void theLongestSilentGivesWayAlsoAfterACheckpoint() {
    SenderSequences live = new SenderSequences();
    for (long sender = SenderSequences.MAX_SENDERS; sender > 0; sender--) {
      live.advance(sender, 1, 0);
    }
    live.advance(SenderSequences.MAX_SENDERS, 2, 0);
    ByteBuf checkpoint = Unpooled.buffer();
    live.write(checkpoint);
    SenderSequences recovered = new SenderSequences();
    recovered.read(checkpoint);

    for (SenderSequences senders : List.of(live, recovered)) {
      senders.advance(-1, 3, 0);
      assertThat(senders.next(-1)).isEqualTo(3);
      assertThat(senders.next(SenderSequences.MAX_SENDERS)).isEqualTo(2);
      assertThat(senders.next(SenderSequences.MAX_SENDERS - 1)).isZero();
      assertThat(senders.next(SenderSequences.MAX_SENDERS - 2)).isEqualTo(1);
    }
  }
}
