package dev.warren.broker.shard;

import dev.warren.broker.port.Event;
import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import java.util.List;

/** Lets one shard's leader ask another shard. */
final class OtherShards {
  private OtherShards() {}

  /** The answer comes on this shard's thread, unless this leader has been replaced by then. */
  static void ask(
      Office office,
      String shard,
      Request.ToQueue request,
      java.util.function.Consumer<Event.Answer> onAnswer) {
    Mailbox answers =
        events -> office.later.execute(() -> onAnswer.accept((Event.Answer) events.get(0)));
    office.node.shards().port(shard).send(answers, List.of(request, new Request.Detach()));
  }
}
