package dev.warren.broker.report;

import dev.warren.codec.FieldTable;
import dev.warren.queues.report.Throughput;
import java.util.List;
import java.util.Objects;

/**
 * One connection, with its channels and their consumers.
 *
 * @param session what its exclusive queues name as their owner
 * @param userId tells users of two login backends apart, which may share a name
 * @param sessions those of AMQP 1.0
 */
public record ConnectionReport(
    String session,
    String user,
    String userId,
    String vhost,
    long connectedAtMs,
    ConnectionInfo info,
    Throughput throughput,
    List<ChannelReport> channels,
    List<SessionInfo> sessions) {

  /** A node of an earlier version reports no sessions. */
  public ConnectionReport {
    sessions = Objects.requireNonNullElse(sessions, List.of());
  }

  public record ChannelReport(
      int number,
      boolean confirms,
      boolean transactional,
      int prefetch,
      int channelPrefetch,
      long unacked,
      long unconfirmed,
      long uncommitted,
      long acksUncommitted,
      Throughput throughput,
      List<ConsumerReport> consumers) {}

  /**
   * One subscription.
   *
   * @param active false while it waits to become its queue's single active consumer
   */
  public record ConsumerReport(
      String tag,
      long queueId,
      boolean noAck,
      boolean exclusive,
      int prefetch,
      long timeoutMs,
      boolean active,
      FieldTable arguments) {}
}
