package dev.warren.management.http;

import java.time.Duration;

/**
 * How one HTTP port treats its connections.
 *
 * @param idleLimit how long a connection may be silent; zero for no limit
 * @param compress whether a client that accepts compressed answers gets them
 * @param proxyProtocol whether each connection begins with a PROXY header
 */
public record PortOptions(
    int maxConnections, Duration idleLimit, boolean compress, boolean proxyProtocol) {
  /** Its limit keeps HTTP from using up the file descriptors that AMQP and the journals need. */
  public static final PortOptions DEFAULT =
      new PortOptions(1024, Duration.ofMinutes(2), false, false);
}
