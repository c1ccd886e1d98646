package dev.warren.queues.request;

import java.util.List;
import java.util.concurrent.Executor;

/** Sends requests to a shard, on this node or another. Any thread may use it. */
public interface ShardPort {
  /** Requests from one mailbox are served in the order sent. The port takes over their buffers. */
  void send(Mailbox from, List<Request> requests);

  /**
   * As {@link #send(Mailbox, List)}, but a shard that is idle may serve a small request on the
   * sender's own thread, once that has finished its present task. That saves two wake-ups.
   */
  default void send(Mailbox from, List<Request> requests, Executor sendersThread) {
    send(from, requests);
  }
}
