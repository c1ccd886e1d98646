package dev.warren.queues.live;

import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.request.Mailbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Everyone that a shard talks to. It bounds what is on its way to them, each and together. */
public final class ShardClients {
  private final StepClock clock;
  private final CommitLog log;
  private final Commits commits;
  private final LiveQueues liveQueues;

  private static final long CREDIT_BYTES = 1 << 20;
  private static final long TIGHT_CREDIT_BYTES = 32 << 10;

  /** Beyond this, many consumers have stopped reading, and everyone gets the tight credit. */
  private static final long PLENTY_BYTES = 32 << 20;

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

  long creditBytes() {
    return unsentBytes < PLENTY_BYTES ? CREDIT_BYTES : TIGHT_CREDIT_BYTES;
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
   * The ticket that an answer must wait for. Where a leader can be replaced, it covers all so far.
   */
  long answerTicket(long asked) {
    return log.isReplicated() ? commits.awaitCommit() : asked;
  }

  /**
   * As for an answer. But if nobody waits for a receipt, its commands ride with the next commit.
   */
  long receiptTicket(long asked) {
    return log.isReplicated() ? commits.ticket() : asked;
  }

  /** Posts what a peer may see by now, and returns whether anything is left. */
  public boolean post(ShardClient client) {
    return client.post(log.committed(), log.holdsLease());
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
      long committed = log.committed();
      boolean leads = log.holdsLease();
      pending.removeIf(
          client -> {
            client.listedAsPending = client.post(committed, leads);
            return !client.listedAsPending;
          });
    }
  }
}
