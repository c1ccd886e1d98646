package dev.warren.federation.pump;

import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.LinkChannel;
import dev.warren.federation.endpoint.LinkMessage;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Sends one consumer's acks so that {@link Repeats} can tell what comes back after a lost
 * connection. One ack is under way at a time, and it leaves out the newest message of each
 * priority, which is acknowledged alone. So the source owes the link a later message for as long as
 * an ack of several may be lost.
 */
final class TrackedAcks implements Acks {
  private record Delivery(long tag, long fingerprint, int rank, boolean repeat) {}

  private final Repeats repeats;
  private final Progress progress;
  private final LinkChannel channel;
  private final String queue;
  private final Fingerprint fingerprint = new Fingerprint();
  private final Deque<Delivery> pending = new ArrayDeque<>();

  /** For each rank with unacknowledged messages that are done, the tag of the newest. */
  private final Map<Integer, Long> newest = new HashMap<>();

  private long doneUpTo;
  private long ackedUpTo;
  private boolean underWay;

  TrackedAcks(Repeats repeats, Progress progress, LinkChannel channel, String queue) {
    this.repeats = repeats;
    this.progress = progress;
    this.channel = channel;
    this.queue = queue;
    repeats.resume();
  }

  @Override
  public boolean isRepeat(LinkMessage message) {
    long print = fingerprint.of(message);
    int rank = repeats.rank(message.properties().priority());
    Repeats.Verdict verdict = repeats.judge(print, rank, message.redelivered());
    boolean repeat = verdict == Repeats.Verdict.REPEAT;
    if (repeat) {
      progress.count(0, 1, 0);
    } else if (verdict == Repeats.Verdict.UNSURE) {
      progress.countPossibleRepeat();
    }
    pending.add(new Delivery(message.deliveryTag(), print, rank, repeat));
    return repeat;
  }

  @Override
  public void ack(long upTo) {
    if (upTo > doneUpTo) {
      recordUpTo(upTo);
      sendNext();
    }
  }

  @Override
  public boolean needsConfirms() {
    return true;
  }

  private void recordUpTo(long tag) {
    while (!pending.isEmpty() && pending.getFirst().tag <= tag) {
      Delivery done = pending.removeFirst();
      repeats.passedOn(done.fingerprint, done.rank);
      newest.put(done.rank, done.tag);
      doneUpTo = done.tag;
    }
  }

  private void sendNext() {
    if (underWay || ackedUpTo == doneUpTo || (ackedUpTo == doneUpTo - 1 && !pending.isEmpty())) {
      return;
    }
    send(Math.max(ackedUpTo + 1, Collections.min(newest.values()) - 1));
    underWay = true;
    // An ack has no answer, but the channel has read it once it answers this. A failure ends the
    // consumer.
    Futures.onSuccess(
        channel.call(Pump.passiveDeclare(queue)),
        ok -> {
          underWay = false;
          sendNext();
        });
  }

  private void send(long upTo) {
    repeats.acknowledged(upTo - ackedUpTo);
    ackedUpTo = upTo;
    newest.values().removeIf(tag -> tag <= upTo);
    channel.ack(upTo, true);
  }

  @Override
  public void flush() {
    if (doneUpTo > ackedUpTo) {
      send(doneUpTo);
    }
  }

  @Override
  public void abandon(long safeUpTo, long sentUpTo) {
    recordUpTo(safeUpTo);
    if (pending.stream().anyMatch(each -> each.repeat || each.tag <= sentUpTo)) {
      repeats.lostTrack();
    }
    pending.clear();
  }
}
