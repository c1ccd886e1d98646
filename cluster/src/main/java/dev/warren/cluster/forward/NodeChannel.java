package dev.warren.cluster.forward;

import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.List;

/**
 * Sends a shard's requests, events and control messages to one node, which may be this one. It
 * takes ownership of their buffers. Only the loop of the shard's link set uses it.
 */
interface NodeChannel {
  void control(ControlMessage message);

  /** {@code client} numbers one of the sending node's client sessions or outboxes. */
  void requests(int sessionId, int client, List<Request> requests);

  void events(int sessionId, int client, List<Event> events);
}
