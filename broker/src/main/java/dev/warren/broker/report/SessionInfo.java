package dev.warren.broker.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One session of an AMQP 1.0 connection, with its links. Serial numbers and windows are unsigned.
 *
 * @param incomingLinks those on which the client sends
 */
public record SessionInfo(
    int channel,
    long handleMax,
    long nextIncomingId,
    long incomingWindow,
    long nextOutgoingId,
    long remoteIncomingWindow,
    long remoteOutgoingWindow,
    long outgoingUnsettled,
    List<Incoming> incomingLinks,
    List<Outgoing> outgoingLinks) {

  /**
   * A link on which the client sends.
   *
   * @param address null if each message names its own
   * @param settleMode {@code settled}, {@code unsettled} or {@code mixed}
   */
  public record Incoming(
      long handle,
      String name,
      @Nullable String address,
      String settleMode,
      long maxMessageSize,
      long deliveryCount,
      long credit,
      long unconfirmed) {}

  /**
   * A link on which the client receives.
   *
   * @param queue empty if it reads none
   * @param maxMessageSize zero for no limit
   */
  public record Outgoing(
      long handle,
      String name,
      @Nullable String address,
      String queue,
      boolean sendsSettled,
      long maxMessageSize,
      long deliveryCount,
      long credit,
      List<Filter> filters) {}

  /** One filter of a link's source, with its descriptor and value as text. */
  public record Filter(String name, String descriptor, String value) {}
}
