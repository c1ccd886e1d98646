package dev.warren.launcher.bench;

import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.Parcel;
import java.io.IOException;

/** One consumer, which acknowledges each message by itself and checks that it is the next. */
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
  public void delivered(Parcel parcel) {
    if (parcel.bodyLong(0) != received) {
      round.fail(
          new IOException("expected message " + received + ", and got " + parcel.bodyLong(0)));
    }
    received++;
    round.delivered(parcel.bodyLong(Long.BYTES));
    channel.ack(parcel.deliveryTag(), false);
    sender.wake();
  }

  @Override
  public void cancelled() {
    round.fail(new IOException("the broker cancelled a consumer"));
  }
}
