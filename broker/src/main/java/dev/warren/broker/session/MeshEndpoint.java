package dev.warren.broker.session;

import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import org.jspecify.annotations.Nullable;

/** The other site at the far end of a session that carries a link of the event mesh. */
public interface MeshEndpoint {
  String site();

  /** Takes the place of routing for all that the session publishes. */
  void arrive(@Nullable NumberedPublishes numbered, Address address, Content content);

  /** A message of that site's queue, as the site must get it. */
  Message leaving(Message message, boolean redelivered);

  /** Whether this is that site's queue. Throws if the site may not have all that goes into it. */
  boolean mayConsume(String queue);

  void close();
}
