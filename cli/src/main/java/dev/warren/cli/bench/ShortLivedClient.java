package dev.warren.cli.bench;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.endpoint.RemoteDialer;
import dev.warren.queues.message.Address;
import java.util.concurrent.CompletableFuture;

/**
 * Acts as a client that sets up a queue for one message and takes it down again, with or without a
 * new connection. It runs on the dialer's event loop.
 */
final class ShortLivedClient {
  private final RemoteDialer dialer;
  private final BrokerUri uri;
  private final Workload workload;
  private final byte[] body;

  ShortLivedClient(RemoteDialer dialer, BrokerUri uri, Workload workload) {
    this.dialer = dialer;
    this.uri = uri;
    this.workload = workload;
    this.body = new byte[workload.size()];
  }

  /** Completes once the connection has closed again. */
  CompletableFuture<Void> passOneOnNewConnection(String queue) {
    return dialer
        .connect(uri, queue)
        .thenCompose(
            connection ->
                connection
                    .openChannel()
                    .thenCompose(channel -> passOne(channel, queue))
                    .whenComplete((done, failure) -> connection.close())
                    .thenCompose(done -> connection.closed()));
  }

  CompletableFuture<?> passOne(LinkChannel channel, String queue) {
    boolean exclusive = workload.shape() == Workload.Shape.CONNECTION_PER_MESSAGE;
    CompletableFuture<Void> received = new CompletableFuture<>();
    channel.listen(
        new LinkChannel.Listener() {
          @Override
          public void delivered(LinkMessage message) {
            channel.ack(message.deliveryTag(), false);
            received.complete(null);
          }
        });
    return channel
        .call(
            new QueueMethod.Declare(
                queue, false, !exclusive, exclusive, false, false, workload.queueArguments()))
        .thenCompose(
            declared -> channel.consume(queue, queue, workload.prefetch(), FieldTable.EMPTY))
        .thenCompose(
            consuming -> {
              channel.publish(
                  LinkMessage.of(new Address("", Octets.of(queue)), workload.properties(), body),
                  false);
              return received;
            })
        .thenCompose(done -> channel.call(new BasicMethod.Cancel(queue, false)))
        .thenCompose(cancelled -> channel.call(new QueueMethod.Delete(queue, false, false, false)));
  }
}
