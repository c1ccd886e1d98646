package dev.warren.cluster.forward;

import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.List;

/**
 * Sends a shard's requests, events and control messages to one node, which may be this one. It
 * takes ownership of their buffers. Only the loop of the shard's link set uses it.
 */
interface NodeChannel {
  void signal(ControlMessage signal);

  /** {@code client} numbers one of the sending node's client sessions or outboxes. */
  void requests(int visit, int client, List<Request> requests);

  void events(int visit, int client, List<Event> events);
}
