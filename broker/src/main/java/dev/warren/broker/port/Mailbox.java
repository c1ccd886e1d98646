package dev.warren.broker.port;

import java.util.List;

/** Where a shard answers. A shard knows its peers by their mailboxes. */
public interface Mailbox {
  /** Called on the shard's thread; must not block. The mailbox takes over the events' buffers. */
  void post(List<Event> events);
}
