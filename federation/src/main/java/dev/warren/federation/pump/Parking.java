package dev.warren.federation.pump;

import dev.warren.broker.message.Address;
import dev.warren.broker.policy.Policies;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Octets;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.endpoint.Parcel;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Puts what a link cannot deliver into the parked queue of the link's own virtual host. */
public final class Parking {
  private static final Address PARKED = new Address("", Octets.of(Policies.PARKED_QUEUE));

  private final LocalEndpoint home;
  private final String link;

  public Parking(LocalEndpoint home, String link) {
    this.home = home;
    this.link = link;
  }

  /** Completes once the message is safe there. */
  CompletableFuture<?> park(Transit transit) {
    Parcel parcel = transit.parcel;
    String refusal = transit.refusal;
    Parcel copy = Parcel.of(parcel.address(), parcel.properties().decode(), parcel.copyBody());
    mark(copy, link, refusal == null ? "no_route" : "refused", refusal);
    return home.declareParkedQueue()
        .thenCompose(
            declared ->
                home.onOwnChannel(
                    channel ->
                        number(channel, transit).thenCompose(ready -> publish(channel, copy))));
  }

  /**
   * The copy takes the source's number, so it is parked once however often it comes. It has a
   * sender of its own, since the link's destination may share the parked queue's shard.
   */
  private static CompletableFuture<Void> number(LinkChannel channel, Transit transit) {
    return transit.sender == Transit.NO_SENDER
        ? CompletableFuture.completedFuture(null)
        : channel.number(
            new LinkMethod.Numbering(~transit.sender, transit.number, Policies.PARKED_QUEUE));
  }

  /** It is kept until somebody has looked at it: it is persistent, and does not expire. */
  static void mark(Parcel parcel, String link, String reason, @Nullable String error) {
    BasicProperties own = parcel.properties().decode();
    FieldTable.Builder headers =
        FieldTable.builder()
            .putAll(parcel.properties().headers().without("CC").without("BCC"))
            .put("x-parked-reason", reason)
            .put("x-parked-by", link)
            .put("x-parked-exchange", parcel.address().exchange())
            .put("x-parked-routing-key", parcel.address().routingKey().text());
    if (error != null) {
      headers.put("x-parked-error", error);
    }
    parcel.setProperties(Envelope.with(own, headers.build(), 2, own.replyTo(), null, own.userId()));
    parcel.setAddress(PARKED);
  }

  private static CompletableFuture<Void> publish(LinkChannel channel, Parcel parcel) {
    CompletableFuture<Void> confirmed = new CompletableFuture<>();
    channel.listen(
        new LinkChannel.Listener() {
          @Override
          public void answered(long tag, boolean multiple, boolean taken) {
            if (taken) {
              confirmed.complete(null);
            } else {
              returned(parcel);
            }
          }

          @Override
          public void returned(Parcel back) {
            confirmed.completeExceptionally(new IOException("the parked queue refuses messages"));
          }
        });
    return channel
        .call(new ConfirmMethod.Select(false))
        .thenRun(() -> channel.publish(parcel, true))
        .thenCompose(sent -> CompletableFuture.anyOf(confirmed, channel.closed()))
        .thenRun(() -> {});
  }
}
