package dev.warren.cluster.forward;

import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.List;

/**
 * One direction of a conversation with a node, which may be this one. It takes over the buffers of
 * what it is given. Only the loop of the shard's lane uses it.
 */
interface NodeChannel {
  void signal(ControlMessage signal);

  /** A client is one of the visiting node's sessions or outboxes. */
  void requests(int visit, int client, List<Request> requests);

  void events(int visit, int client, List<Event> events);
}
