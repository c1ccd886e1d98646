package dev.warren.management.http;

import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.UnconfirmedChange;
import dev.warren.concurrent.Futures;
import java.util.concurrent.CompletionException;

/**
 * Commits a topology change that does nothing if a rival came first, and then checks which
 * happened.
 */
public final class GuardedCommit {
  private GuardedCommit() {}

  /**
   * Runs {@code check}, which throws the refusal, once the commit has had its turn. Without a
   * majority that is after the request has been answered, and only the audit log learns of it.
   */
  public static void run(Runnable commit, Runnable check) {
    try {
      commit.run();
    } catch (CompletionException e) {
      throw Futures.cause(e) instanceof UnconfirmedChange change
          ? new UnconfirmedChange(change.made().thenRun(check))
          : e;
    }
    check.run();
  }

  /** The check after a {@link Change.ReplaceParameter}. */
  public static void requireStored(Topology topology, Parameter wanted) {
    Parameter now = topology.parameter(wanted.vhost(), wanted.component(), wanted.name());
    if (now == null || !now.json().equals(wanted.json())) {
      throw new HttpError(
          409,
          "conflict",
          "someone else has changed '" + wanted.name() + "' meanwhile; read it again");
    }
  }
}
