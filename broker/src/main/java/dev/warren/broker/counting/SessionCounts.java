package dev.warren.broker.counting;

import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.queues.report.Count;
import dev.warren.queues.report.Throughput;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts one session's traffic in plain fields, and adds that to the node's totals once for each
 * batch.
 */
public final class SessionCounts {
  /** The counts of one channel, connection or exchange. */
  public final class Tally {
    private final long[] pending = new long[Count.ALL];
    private final Totals.Share[] shares;
    private boolean listed;

    private Tally(Totals.Share... shares) {
      this.shares = shares;
    }

    public void add(Count count, long amount) {
      pending[count.index()] += amount;
      if (!listed) {
        listed = true;
        unflushed.add(this);
      }
    }

    public Throughput read() {
      flush();
      return shares[0].read(clock.millis());
    }
  }

  private static final int MAX_EXCHANGES = 1_024;

  private final Counters counters;
  private final MessageSizes protocolSizes;
  private final Totals vhost;
  private final InstantSource clock;
  private final Totals protocol;
  private final MessageSizes.Batch sizes = new MessageSizes.Batch();
  private final List<Tally> unflushed = new ArrayList<>(2);
  private final Map<Exchange, Tally> byExchange = new HashMap<>(2);

  public SessionCounts(Counters counters, VirtualHost vhost, InstantSource clock, boolean amqp10) {
    this.protocol = amqp10 ? counters.amqp10() : counters.amqp091();
    this.protocolSizes = counters.sizes(amqp10);
    this.counters = counters;
    this.vhost = counters.of(vhost);
    this.clock = clock;
  }

  /**
   * Opens the counts of a channel or connection, which also add to the virtual host and the node.
   */
  public Tally open() {
    return new Tally(new Totals.Share(), vhost.share(), protocol.share());
  }

  public Tally of(Exchange exchange) {
    Tally tally = byExchange.get(exchange);
    if (tally == null) {
      if (byExchange.size() >= MAX_EXCHANGES) {
        // Most of them have probably been deleted.
        byExchange.clear();
      }
      tally = new Tally(counters.of(exchange).share());
      byExchange.put(exchange, tally);
    }
    return tally;
  }

  public void flush() {
    if (unflushed.isEmpty()) {
      return;
    }
    long nowMs = clock.millis();
    for (int i = 0; i < unflushed.size(); i++) {
      Tally tally = unflushed.get(i);
      for (Totals.Share share : tally.shares) {
        share.add(tally.pending, nowMs);
      }
      Arrays.fill(tally.pending, 0);
      tally.listed = false;
    }
    unflushed.clear();
    protocolSizes.take(sizes);
  }

  /** Notes the size of a publish that a tally counts too. */
  public void addSize(long bodyBytes) {
    sizes.add(bodyBytes);
  }
}
