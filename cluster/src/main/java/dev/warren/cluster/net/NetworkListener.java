package dev.warren.cluster.net;

import io.netty.buffer.ByteBuf;

/** Hears of links on the network's thread, and must not block it. */
public interface NetworkListener {
  default void opened(Link link) {}

  default void closed(Link link) {}

  /** A node's port has just refused a connection: its process is most likely gone. */
  default void refused(String node) {}

  /** Takes messages that were sent with {@link Link#send}, and releases them. */
  interface Receiver {
    void received(Link link, ByteBuf message);
  }
}
