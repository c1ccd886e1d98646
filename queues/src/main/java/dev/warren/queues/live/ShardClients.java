package dev.warren.queues.live;

import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.request.Mailbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All sessions and other shards that talk to one shard. It posts their events once committed, and
 * bounds the bytes on their way to them, each and together.
 */
public final class ShardClients {
  private static final long CREDIT_BYTES = 1 << 20;
  private static final long TIGHT_CREDIT_BYTES = 32 << 10;

  /**
   * Above this many unsent bytes, many consumers have stopped reading, and all get the tight
   * credit.
   */
  private static final long TIGHT_ABOVE_BYTES = 32 << 20;

  private final StepClock clock;
  private final CommitLog log;
  private final Commits commits;
  private final LiveQueues liveQueues;

  private final Map<Mailbox, ShardClient> byMailbox = new HashMap<>();
  private final List<ShardClient> pending = new ArrayList<>();
  private long unsentBytes;

  public ShardClients(StepClock clock, CommitLog log, Commits commits, LiveQueues liveQueues) {
    this.clock = clock;
    this.log = log;
    this.commits = commits;
    this.liveQueues = liveQueues;
  }

  public ShardClient of(Mailbox mailbox) {
    return byMailbox.computeIfAbsent(mailbox, m -> new ShardClient(m, this));
  }

  public void detach(ShardClient client) {
    byMailbox.remove(client.mailbox);
    client.detachedAtMs = clock.nowMs();
    unsentBytes -= client.unsentBytes;
    client.unsentBytes = 0;
  }

  /** Large deliveries get more, so that the next few are ready while one is being sent. */
  long creditBytes(long deliveryBytes) {
    return unsentBytes < TIGHT_ABOVE_BYTES
        ? Math.max(CREDIT_BYTES, 4 * Math.min(deliveryBytes, CREDIT_BYTES))
        : TIGHT_CREDIT_BYTES;
  }

  void charge(ShardClient client, long bytes) {
    client.unsentBytes += bytes;
    unsentBytes += bytes;
    pending(client);
  }

  public void credit(ShardClient client, long bytes) {
    long owed = Math.min(bytes, client.unsentBytes);
    client.unsentBytes -= owed;
    unsentBytes -= owed;
    client.unblock(liveQueues);
  }

  /**
   * Returns the ticket that an answer must wait for. In a replicated shard it covers all commands
   * so far.
   */
  long answerTicket(long asked) {
    return log.isReplicated() ? commits.awaitCommit() : asked;
  }

  /**
   * As {@link #answerTicket}, but asks for no commit: a receipt that nobody awaits goes with the
   * next one.
   */
  long receiptTicket(long asked) {
    return log.isReplicated() ? commits.ticket() : asked;
  }

  /** Posts what a client may see by now, and returns whether anything is left. */
  public boolean post(ShardClient client) {
    return client.post(log);
  }

  void pending(ShardClient client) {
    if (!client.listedAsPending) {
      client.listedAsPending = true;
      pending.add(client);
    }
  }

  public void endDeliveries() {
    pending.forEach(ShardClient::endDeliveries);
  }

  public void abandon() {
    pending.forEach(ShardClient::abandon);
  }

  public void post() {
    if (!pending.isEmpty()) {
      pending.removeIf(
          client -> {
            client.listedAsPending = client.post(log);
            return !client.listedAsPending;
          });
    }
  }
}
