package dev.warren.queues.request;

import java.util.List;

/** The way into a shard, wherever it runs. Any thread may send. */
public interface ShardPort {
  /** Requests from one mailbox are served in the order sent. The port takes over their buffers. */
  void send(Mailbox from, List<Request> requests);
}
