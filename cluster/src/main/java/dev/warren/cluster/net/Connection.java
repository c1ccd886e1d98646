package dev.warren.cluster.net;

import io.netty.buffer.ByteBuf;

/** Carries frames to another node that knows the cluster's secret, whole and in order. */
public interface Connection {
  interface Listener {
    void opened(Connection connection);

    /** The frame is released after the call. */
    void received(ByteBuf frame);

    /**
     * Comes once, and last.
     *
     * @param unanswered whether nothing came, as opposed to the other side refusing or hanging up
     */
    void closed(boolean unanswered);
  }

  /** Takes over the frame. Only its loop may call this. */
  void send(ByteBuf frame);

  /** As {@link #send}, but it may wait for others until the loop has done its present tasks. */
  default void sendSoon(ByteBuf frame) {
    send(frame);
  }

  /** Rises while even a very long frame arrives. */
  long receivedBytes();

  /** Calls its listener on another loop from now on. The other side must be waiting meanwhile. */
  void moveTo(Loop loop, Runnable then);

  /** Any thread may call this. */
  void close();
}
