package dev.warren.queues.request;

import java.util.List;

/** Sends requests to a shard, on this node or another. Any thread may use it. */
public interface ShardPort {
  /** Requests from one mailbox are served in the order sent. The port takes over their buffers. */
  void send(Mailbox from, List<Request> requests);
}
