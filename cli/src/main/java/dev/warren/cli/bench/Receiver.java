package dev.warren.cli.bench;

import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import java.io.IOException;

/**
 * A benchmark's consumer. It acknowledges each message singly, and checks that none is missing or
 * out of order.
 */
final class Receiver implements LinkChannel.Listener {
  long received;

  private final Round round;
  private final LinkChannel channel;
  private final Sender sender;

  Receiver(Round round, LinkChannel channel, Sender sender) {
    this.round = round;
    this.channel = channel;
    this.sender = sender;
  }

  @Override
  public void delivered(LinkMessage message) {
    if (message.bodyLong(0) != received) {
      round.fail(
          new IOException("expected message " + received + ", and got " + message.bodyLong(0)));
    }
    received++;
    round.delivered(message.bodyLong(Long.BYTES));
    if (!round.workload.autoAck()) {
      channel.ack(message.deliveryTag(), false);
    }
    sender.wake();
  }

  @Override
  public void cancelled() {
    round.fail(new IOException("the broker cancelled a consumer"));
  }
}
