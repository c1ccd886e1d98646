package dev.warren.federation.webhook;

import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldTable;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.endpoint.RetryingChannel;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.link.Link;
import dev.warren.federation.link.LinkId;
import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.pump.Pump;
import dev.warren.queues.definition.QueueType;
import java.util.concurrent.CompletableFuture;

/**
 * A link that posts the messages of a local queue to an HTTP endpoint.
 *
 * @param author whose rights it reads its queue with
 */
record Webhook(LinkId id, WebhookSpec definition, String author) implements Link {
  /** How many messages are read ahead for each request, to find ones with other keys. */
  private static final int LOOKAHEAD = 16;

  @Override
  public boolean readsLocally() {
    return true;
  }

  @Override
  public LinkStatus.End source() {
    return LinkStatus.End.local(id.vhost(), definition.queue());
  }

  @Override
  public LinkStatus.End destination() {
    return new LinkStatus.End(definition.url().origin(), null, null, null);
  }

  @Override
  public CompletableFuture<?> start(Attempt attempt) {
    return attempt.localAs(id.vhost(), author).thenCompose(local -> start(attempt, local));
  }

  private CompletableFuture<?> start(Attempt attempt, LocalEndpoint local) {
    return local
        .call(Pump.passiveDeclare(definition.queue()))
        .thenCompose(exists -> WebhookEndpoint.open(attempt.context(), definition))
        .thenComposeAsync(
            endpoint -> {
              Futures.whenDone(local.closed(), (done, failure) -> endpoint.close());
              return local
                  .openRetryingChannel()
                  .thenCompose(channel -> consume(attempt, channel, endpoint));
            },
            attempt.loop());
  }

  private CompletableFuture<?> consume(
      Attempt attempt, RetryingChannel channel, WebhookEndpoint endpoint) {
    VirtualHost vhost = attempt.broker().topology().vhost(id.vhost());
    Queue queue = vhost == null ? null : vhost.queue(definition.queue());
    if (queue == null) {
      throw Refusals.noQueue(id.vhost(), definition.queue());
    }
    boolean isStream = queue.definition().type() == QueueType.STREAM;
    String keyHeader = queue.definition().arguments().text("x-key-header");
    WebhookSender sender =
        new WebhookSender(attempt, channel, endpoint::send, definition, keyHeader, isStream);
    channel.listen(sender);
    attempt.failWith(channel.closed());
    attempt.drainWith(sender::drain);
    attempt.every(WebhookSender.TICK_MS, sender::tick);

    int requests = definition.concurrency();
    int prefetch =
        requests > 1 && (isStream || keyHeader != null) ? requests * LOOKAHEAD : requests;
    // Short enough for a tag, whatever the webhook's name.
    String tag = "webhook." + attempt.identity();
    FieldTable arguments =
        isStream
            ? FieldTable.builder()
                .put("x-consumer-name", tag)
                .put("x-stream-offset", definition.streamOffset())
                .build()
            : FieldTable.EMPTY;
    return channel.consume(queue.name(), tag, prefetch, arguments);
  }
}
