package dev.warren.server;

import dev.warren.broker.client.Session;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.AmqpException;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A protocol that shares the listeners of AMQP 0-9-1, and is told from it by the first eight bytes.
 */
public interface OtherProtocol {
  OtherProtocol NONE = (header, socket) -> null;

  /** Takes over a client, or returns null if the header is not one of its own. */
  @Nullable Handler accept(long header, ClientSocket socket);

  /**
   * Adds what a message has only in this protocol, and a link has brought beside its 0-9-1 form.
   *
   * @throws dev.warren.codec.AmqpException if that is malformed, or does not fit the body
   */
  default void attachSections(Content message, ByteBuf sections) {}

  /** Speaks the protocol with one client, always on that client's event loop. */
  interface Handler {
    /**
     * Serves the first frame of the input, and moves past it if that is done. What this throws
     * closes the connection.
     */
    FrameResult serveNext(ByteBuf input);

    /** The client has entered its virtual host. */
    void opened(Session session);

    /** Writes what has become due. Returns false while too many deliveries wait to be written. */
    boolean flush();

    /** Tells the client of the end: why, or null if it has asked for that. */
    void sendClose(@Nullable AmqpException reason);

    /** Releases its buffers, because the session is about to close. */
    void abandon();

    List<SessionInfo> sessions();
  }
}
