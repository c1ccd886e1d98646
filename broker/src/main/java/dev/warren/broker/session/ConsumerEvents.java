package dev.warren.broker.session;

import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.StreamReadSpec;

/** Receives the events that a shard sends to one consumer. */
public interface ConsumerEvents {
  void deliver(Delivery delivery);

  void numbered(Event.Numbered event);

  /** Tells a stream's consumer where it would resume at another shard. */
  void positioned(StreamReadSpec readSpec);

  /** Its queue has moved to another shard, where it must subscribe again. */
  void moved();

  void cancelled();
}
