package dev.warren.cli.bench;

import dev.warren.codec.BasicProperties;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.queues.message.Address;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * A benchmark's publisher. Each body begins with its sequence number and the time when it was due.
 */
final class Sender implements LinkChannel.Listener {
  static final int MIN_BODY_BYTES = 2 * Long.BYTES;

  private static final long BYTES_PER_TURN = 256 << 10;
  private static final long NANOS_PER_SECOND = TimeUnit.SECONDS.toNanos(1);

  private final List<Receiver> receivers = new ArrayList<>();

  private final Round round;
  private final Workload workload;
  private final LinkChannel channel;
  private final Address address;
  private final BasicProperties properties;
  private final Set<Long> confirmedEarly = new HashSet<>();
  private ByteBuffer body;
  private LinkMessage message;
  private long sent;
  private long confirmed;
  private long limit;
  private long startNs;
  private boolean due;

  Sender(Round round, LinkChannel channel, Address address) {
    this.round = round;
    this.workload = round.workload;
    this.channel = channel;
    this.address = address;
    this.properties = workload.properties();
    this.body = ByteBuffer.allocate(workload.size());
    this.message = LinkMessage.of(address, properties, body.array());
    channel.listen(this);
  }

  /** Creates a consumer on this channel, which the publisher will not run far ahead of. */
  Receiver newReceiver(LinkChannel consuming) {
    Receiver receiver = new Receiver(round, consuming, this);
    receivers.add(receiver);
    return receiver;
  }

  void start(long messages) {
    limit = messages;
    startNs = System.nanoTime();
    wake();
  }

  void stop() {
    limit = sent;
  }

  /** Returns whether all that it will send has been confirmed, and has reached every consumer. */
  boolean isDone() {
    return sent == limit
        && (workload.confirms() == 0 || confirmed == sent)
        && receivers.stream().allMatch(each -> each.received == sent);
  }

  long sent() {
    return sent;
  }

  void wake() {
    if (!due) {
      due = true;
      round.loop.execute(this::send);
    }
  }

  private void send() {
    due = false;
    long nowNs = System.nanoTime();
    long allowed = allowedAt(nowNs);
    for (long bytes = 0; sent < allowed && channel.isWritable(); bytes += workload.size() + 64) {
      if (bytes >= BYTES_PER_TURN) {
        wake();
        return;
      } else if (workload.size() > LinkMessage.MAX_COPIED_BYTES) {
        body = ByteBuffer.allocate(workload.size());
        message = LinkMessage.of(address, properties, body.array());
      }
      // Latency counts from the due time, so that it includes any time the broker blocks the
      // publisher.
      long dueNs =
          workload.rate() == 0 ? nowNs : startNs + sent * NANOS_PER_SECOND / workload.rate();
      body.putLong(0, sent++).putLong(Long.BYTES, dueNs);
      channel.publish(message, false);
    }
  }

  private long allowedAt(long nowNs) {
    long allowed = limit;
    for (Receiver receiver : receivers) {
      allowed = Math.min(allowed, receiver.received + workload.maxBacklog());
    }
    if (workload.confirms() > 0) {
      allowed = Math.min(allowed, confirmed + workload.confirms());
    }
    return workload.rate() == 0
        ? allowed
        : Math.min(
            allowed, (long) ((double) (nowNs - startNs) / NANOS_PER_SECOND * workload.rate()) + 1);
  }

  @Override
  public void answered(long tag, boolean multiple, boolean taken) {
    if (!taken) {
      round.fail(new IOException("the broker refused message " + tag));
    } else if (multiple || tag == confirmed + 1) {
      confirmed = Math.max(confirmed, tag);
      confirmedEarly.removeIf(early -> early <= confirmed);
    } else {
      confirmedEarly.add(tag);
    }
    while (!confirmedEarly.isEmpty() && confirmedEarly.remove(confirmed + 1)) {
      confirmed++;
    }
    wake();
  }

  @Override
  public void writable() {
    wake();
  }
}
