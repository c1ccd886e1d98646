package dev.warren.broker.standby;

import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;

/** Asks this site's shards, each of which serves the requests in the order asked. */
final class ShardCalls {
  private final Site site;
  private final Map<String, Mailbox> mailboxes = new HashMap<>();
  private final Map<Long, CompletableFuture<Event.Answer>> unanswered = new HashMap<>();
  private long lastTicket;
  private boolean closed;

  ShardCalls(Site site) {
    this.site = site;
  }

  /**
   * The request is made from its ticket. In a cluster the answer waits for the shard to have a
   * leader.
   */
  CompletableFuture<Event.Answer> ask(String shard, LongFunction<? extends Request> request) {
    CompletableFuture<Event.Answer> answer = new CompletableFuture<>();
    if (!closed) {
      unanswered.put(++lastTicket, answer);
      Mailbox mailbox =
          mailboxes.computeIfAbsent(
              shard,
              first -> events -> site.thread().execute(() -> events.forEach(this::answered)));
      site.shards().port(shard).send(mailbox, List.of(request.apply(lastTicket)));
    }
    return answer;
  }

  private void answered(Event event) {
    if (event instanceof Event.Answer answer && !closed) {
      Objects.requireNonNull(unanswered.remove(answer.ticket())).complete(answer);
    }
  }

  /** What is unanswered stays so. */
  void close() {
    closed = true;
    mailboxes.forEach(
        (shard, mailbox) -> site.shards().port(shard).send(mailbox, List.of(new Request.Detach())));
    mailboxes.clear();
  }
}
