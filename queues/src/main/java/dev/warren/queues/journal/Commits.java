package dev.warren.queues.journal;

import dev.warren.queues.state.Commands;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Lets a shard's leader wait for its commands to be committed. A ticket is the journal sequence
 * that covers all commands so far.
 */
public final class Commits {
  private record Waiter(long ticket, CompletableFuture<Void> committed) {}

  private final Commands commands;
  private final CommitLog log;

  private final Deque<Waiter> waiters = new ArrayDeque<>();
  private long awaited;

  public Commits(Commands commands, CommitLog log) {
    this.commands = commands;
    this.log = log;
  }

  /** Asks that the commands so far be committed soon, and returns their ticket. */
  public long awaitCommit() {
    awaited = commands.ticket();
    return awaited;
  }

  /** Returns the ticket of the commands so far, without asking for an early commit. */
  public long ticket() {
    return commands.ticket();
  }

  public boolean isAwaited() {
    return awaited > log.committed();
  }

  /**
   * Completes once a commit has shown that this node still leads. A leader that was frozen or cut
   * off may have been replaced without knowing it, and then this never completes.
   */
  public CompletableFuture<Void> confirmLeadership() {
    if (!log.isReplicated()) {
      return CompletableFuture.completedFuture(null);
    }
    waiters.add(new Waiter(awaitCommit(), new CompletableFuture<>()));
    return waiters.getLast().committed;
  }

  /** Completes the futures of {@link #confirmLeadership} whose commit has come. */
  public void completeWaiters() {
    while (!waiters.isEmpty() && waiters.getFirst().ticket <= log.committed()) {
      waiters.removeFirst().committed.complete(null);
    }
  }
}
