package dev.warren.broker.shard;

import dev.warren.broker.port.Mailbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Everyone that a shard talks to. It bounds what is on its way to them, each and together. */
final class Peers {
  private static final long CREDIT_BYTES = 1 << 20;
  private static final long TIGHT_CREDIT_BYTES = 32 << 10;

  /** Beyond this, many consumers have stopped reading, and everyone gets the tight credit. */
  private static final long PLENTY_BYTES = 32 << 20;

  private final Office office;
  private final Map<Mailbox, Peer> byMailbox = new HashMap<>();
  private final List<Peer> pending = new ArrayList<>();
  private long unsentBytes;

  Peers(Office office) {
    this.office = office;
  }

  Peer of(Mailbox mailbox) {
    return byMailbox.computeIfAbsent(mailbox, m -> new Peer(m, this));
  }

  void detach(Peer peer) {
    byMailbox.remove(peer.mailbox);
    peer.detachedAtMs = office.nowMs;
    unsentBytes -= peer.unsentBytes;
    peer.unsentBytes = 0;
  }

  long creditBytes() {
    return unsentBytes < PLENTY_BYTES ? CREDIT_BYTES : TIGHT_CREDIT_BYTES;
  }

  void charge(Peer peer, long bytes) {
    peer.unsentBytes += bytes;
    unsentBytes += bytes;
    pending(peer);
  }

  void credit(Peer peer, long bytes) {
    long owed = Math.min(bytes, peer.unsentBytes);
    peer.unsentBytes -= owed;
    unsentBytes -= owed;
    peer.unblock(office);
  }

  /**
   * The ticket that an answer must wait for. Where a leader can be replaced, it covers all so far.
   */
  long answerTicket(long asked) {
    return office.log.isReplicated() ? office.awaitCommit() : asked;
  }

  /**
   * As for an answer. But if nobody waits for a receipt, its commands ride with the next commit.
   */
  long receiptTicket(long asked) {
    return office.log.isReplicated() ? office.commands.ticket() : asked;
  }

  /** Posts what a peer may see by now, and returns whether anything is left. */
  boolean post(Peer peer) {
    return peer.post(office.log.committed(), office.log.holdsLease());
  }

  void pending(Peer peer) {
    if (!peer.listedAsPending) {
      peer.listedAsPending = true;
      pending.add(peer);
    }
  }

  void endDeliveries() {
    pending.forEach(Peer::endDeliveries);
  }

  void abandon() {
    pending.forEach(Peer::abandon);
  }

  void post() {
    if (!pending.isEmpty()) {
      long committed = office.log.committed();
      boolean leads = office.log.holdsLease();
      pending.removeIf(
          peer -> {
            peer.listedAsPending = peer.post(committed, leads);
            return !peer.listedAsPending;
          });
    }
  }
}
