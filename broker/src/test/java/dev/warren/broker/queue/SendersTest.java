package dev.warren.broker.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.junit.jupiter.api.Test;

class SendersTest {
  @Test
  void theLongestSilentGivesWayAlsoAfterACheckpoint() {
    Senders live = new Senders();
    for (long sender = Senders.MOST_SENDERS; sender > 0; sender--) {
      live.advance(sender, 1, 0);
    }
    live.advance(Senders.MOST_SENDERS, 2, 0);
    ByteBuf checkpoint = Unpooled.buffer();
    live.write(checkpoint);
    Senders recovered = new Senders();
    recovered.read(checkpoint);

    for (Senders senders : List.of(live, recovered)) {
      senders.advance(-1, 3, 0);
      assertThat(senders.next(-1)).isEqualTo(3);
      assertThat(senders.next(Senders.MOST_SENDERS)).isEqualTo(2);
      assertThat(senders.next(Senders.MOST_SENDERS - 1)).isZero();
      assertThat(senders.next(Senders.MOST_SENDERS - 2)).isEqualTo(1);
    }
  }
}
