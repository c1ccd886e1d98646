package dev.warren.broker.counting;

import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.report.Throughput;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;

/** All that a node has counted since it started. Any thread may use it. */
public final class Counters {
  private final Totals amqp091 = new Totals();
  private final Totals amqp10 = new Totals();
  private final DropCounts deadLetters = new DropCounts();
  private final Latency syncs = new Latency();
  private final Latency commits = new Latency();
  private final MessageSizes amqp091Sizes = new MessageSizes();
  private final MessageSizes amqp10Sizes = new MessageSizes();
  private final LoginCounts amqp091Logins = new LoginCounts("amqp091");
  private final LoginCounts amqp10Logins = new LoginCounts("amqp10");
  private final AccessCounts accesses = new AccessCounts(InstantSource.system());

  // The keys are weak, so counts go with what they describe, and a new one of the same name starts
  // at zero.
  private final Map<VirtualHost, Totals> vhosts = new WeakHashMap<>();
  private final Map<Exchange, Totals> exchanges = new WeakHashMap<>();

  /** Returns the sum of both protocols. */
  public Throughput read(long nowMs) {
    return amqp091.read(nowMs).plus(amqp10.read(nowMs));
  }

  /** All that clients of AMQP 1.0 have not caused, including HTTP and the node's own links. */
  public Totals amqp091() {
    return amqp091;
  }

  public Totals amqp10() {
    return amqp10;
  }

  public synchronized Totals of(VirtualHost vhost) {
    return vhosts.computeIfAbsent(vhost, same -> new Totals());
  }

  synchronized Totals of(Exchange exchange) {
    return exchanges.computeIfAbsent(exchange, same -> new Totals());
  }

  /** Returns the exchanges that have been published to. Some may have been deleted since. */
  public synchronized Map<Exchange, Totals> exchanges() {
    return new HashMap<>(exchanges);
  }

  /** Counts the messages that were dead-lettered or parked instead of dropped. */
  public DropCounts deadLetters() {
    return deadLetters;
  }

  /** Measures how long syncing a journal takes. */
  public Latency syncs() {
    return syncs;
  }

  /**
   * Measures the time from proposing a batch to a shard's Raft group until a majority has synced
   * it.
   */
  public Latency commits() {
    return commits;
  }

  public MessageSizes sizes(boolean ofAmqp10) {
    return ofAmqp10 ? amqp10Sizes : amqp091Sizes;
  }

  public AccessCounts accesses() {
    return accesses;
  }

  public LoginCounts logins(boolean ofAmqp10) {
    return ofAmqp10 ? amqp10Logins : amqp091Logins;
  }
}
