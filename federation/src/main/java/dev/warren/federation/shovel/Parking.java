package dev.warren.federation.shovel;

import dev.warren.broker.message.Address;
import dev.warren.broker.policy.Policies;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.endpoint.Parcel;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Puts what a shovel cannot route into the parked queue of the shovel's own virtual host. */
final class Parking {
  private static final Address PARKED = new Address("", Octets.of(Policies.PARKED_QUEUE));

  private final LocalEndpoint home;
  private final String shovel;

  Parking(LocalEndpoint home, String shovel) {
    this.home = home;
    this.shovel = shovel;
  }

  /** Completes once the message is safe there. */
  CompletableFuture<?> park(Parcel parcel) {
    Parcel copy = Parcel.of(PARKED, marked(parcel), parcel.copyBody());
    return home.declareParkedQueue()
        .thenCompose(declared -> home.onOwnChannel(channel -> publish(channel, copy)));
  }

  /** It is kept until somebody has looked at it: it is persistent, and does not expire. */
  private BasicProperties marked(Parcel parcel) {
    BasicProperties own = parcel.properties().decode();
    FieldTable headers =
        FieldTable.builder()
            .putAll(parcel.properties().headers().without("CC").without("BCC"))
            .put("x-parked-reason", "no_route")
            .put("x-parked-by", shovel)
            .put("x-parked-exchange", parcel.address().exchange())
            .put("x-parked-routing-key", parcel.address().routingKey().text())
            .build();
    return new BasicProperties(
        own.contentType(),
        own.contentEncoding(),
        headers,
        2,
        own.priority(),
        own.correlationId(),
        own.replyTo(),
        null,
        own.messageId(),
        own.timestamp(),
        own.type(),
        own.userId(),
        own.appId(),
        own.clusterId());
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
