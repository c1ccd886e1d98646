package dev.warren.queues.outbox;

import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardDirectory;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Lets one shard's leader send requests to other shards. */
public final class OtherShards {
  private final ShardDirectory directory;
  private final Executor executor;

  public OtherShards(ShardDirectory directory, Executor executor) {
    this.directory = directory;
    this.executor = executor;
  }

  /** Sends a request whose answer goes to this mailbox, on the other shard's thread. */
  void send(String shard, Request request, Mailbox answers) {
    // It detaches at once, since this leader may have been replaced when the answer comes.
    directory.port(shard).send(answers, List.of(request, new Request.Detach()));
  }

  /**
   * Sends a request. The answer comes on this shard's thread, unless this leader has been replaced
   * by then.
   */
  public void ask(String shard, Request.ToQueue request, Consumer<Event.Answer> onAnswer) {
    send(
        shard,
        request,
        events -> executor.execute(() -> onAnswer.accept((Event.Answer) events.get(0))));
  }
}
