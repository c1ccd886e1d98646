package dev.warren.federation.pump;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Octets;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Puts what a link cannot deliver into {@code amq.parked} in the link's own virtual host. */
public final class Parking {
  private static final Address PARKED = new Address("", Octets.of(QueueDefinition.PARKED_QUEUE));

  private final LocalEndpoint local;
  private final String link;

  public Parking(LocalEndpoint local, String link) {
    this.local = local;
    this.link = link;
  }

  /** Completes once the message is safe there. */
  CompletableFuture<?> park(HeldMessage held) {
    LinkMessage message = held.message;
    String refusal = held.refusal;
    LinkMessage copy = message.copy();
    mark(copy, link, refusal == null ? "no_route" : "refused", refusal);
    return local
        .declareParkedQueue()
        .thenCompose(
            declared ->
                local.onOwnChannel(
                    channel -> number(channel, held).thenCompose(ready -> publish(channel, copy))));
  }

  /**
   * The copy takes the source's number, so it is parked once however often it comes. It has a
   * sender of its own, since the link's destination may share the parked queue's shard.
   */
  private static CompletableFuture<Void> number(LinkChannel channel, HeldMessage held) {
    return held.sender == HeldMessage.NO_SENDER
        ? CompletableFuture.completedFuture(null)
        : channel.number(
            new LinkMethod.Numbering(~held.sender, held.number, QueueDefinition.PARKED_QUEUE));
  }

  /**
   * Addresses a message to the parked queue, with the reason. It becomes persistent and loses its
   * expiry, so that it stays until somebody has looked at it.
   */
  static void mark(LinkMessage message, String link, String reason, @Nullable String error) {
    BasicProperties own = message.properties().decode();
    FieldTable.Builder headers =
        FieldTable.builder()
            .putAll(message.properties().headers().without("CC").without("BCC"))
            .put("x-parked-reason", reason)
            .put("x-parked-by", link)
            .put("x-parked-exchange", message.address().exchange())
            .put("x-parked-routing-key", message.address().routingKey().text());
    if (error != null) {
      headers.put("x-parked-error", error);
    }
    message.setProperties(
        SpoolFormat.with(own, headers.build(), 2, own.replyTo(), null, own.userId()));
    message.setAddress(PARKED);
  }

  private static CompletableFuture<Void> publish(LinkChannel channel, LinkMessage message) {
    CompletableFuture<Void> confirmed = new CompletableFuture<>();
    channel.listen(
        new LinkChannel.Listener() {
          @Override
          public void answered(long tag, boolean multiple, boolean acked) {
            if (acked) {
              confirmed.complete(null);
            } else {
              returned(message);
            }
          }

          @Override
          public void returned(LinkMessage back) {
            confirmed.completeExceptionally(new IOException("the parked queue refuses messages"));
          }
        });
    return channel
        .call(new ConfirmMethod.Select(false))
        .thenRun(() -> channel.publish(message, true))
        .thenCompose(sent -> CompletableFuture.anyOf(confirmed, channel.closed()))
        .thenRun(() -> {});
  }
}
