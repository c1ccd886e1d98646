package dev.warren.cluster.net;

import io.netty.buffer.ByteBuf;

/** Carries frames to another node that knows the cluster's secret, whole and in order. */
public interface Connection {
  interface Listener {
    void opened(Connection connection);

    /** The frame is released after the call. */
    void received(ByteBuf frame);

    /**
     * Is called once, and last.
     *
     * @param unanswered true after a timeout, and false if the other side refused or hung up
     */
    void closed(boolean unanswered);
  }

  /** Takes ownership of the frame. Only the connection's loop may call this. */
  void send(ByteBuf frame);

  /**
   * As {@link #send}, but may batch the frame with others until the loop has run its present tasks.
   */
  default void sendSoon(ByteBuf frame) {
    send(frame);
  }

  /** Counts partial frames too, so a very long frame does not look like silence. */
  long receivedBytes();

  /** Calls its listener on another loop from now on. The other side must be waiting meanwhile. */
  void moveTo(Loop loop, Runnable then);

  /** Any thread may call this. */
  void close();
}
