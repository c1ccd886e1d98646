package dev.warren.broker.session;

import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import org.jspecify.annotations.Nullable;

/** Represents the other site on a session that carries a link of the event mesh. */
public interface MeshEndpoint {
  String site();

  /** Takes each message that the session publishes, in place of ordinary routing. */
  void arrive(@Nullable NumberedPublishes numbered, Address address, Content content);

  /** Prepares a message of that site's queue for delivery to it. */
  Message leaving(Message message, boolean redelivered);

  /**
   * Whether this is that site's queue. Throws if the site lacks permission for anything that goes
   * into it.
   */
  boolean mayConsume(String queue);

  /** Makes it check its permissions anew. */
  void rightsChanged();

  void close();
}
