package dev.warren.broker.standby;

import dev.warren.broker.topology.SiteRole;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * Both sides of a switchover on one connection. The standby has the primary pause, catches up, has
 * it step down, and only then takes over. So at no time do both serve.
 */
final class Switchover {
  /**
   * A primary that has been paused for this long serves again, whatever has become of the standby.
   */
  static final long MAX_PAUSE_MS = 20_000;

  private static final long STEP_WAIT_MS = 8_000;

  private record Wait(
      BooleanSupplier isOver, long untilMs, String failure, CompletableFuture<Void> over) {}

  private final Site site;
  private final SiteConnection other;
  private final Board board;
  private final List<Wait> waits = new ArrayList<>();

  /** The revision of the role with which this connection has paused the site. */
  private long pausedRevision = -1;

  private boolean takingOver;

  Switchover(Site site, SiteConnection other, Board board) {
    this.site = site;
    this.other = other;
    this.board = board;
  }

  void advance() {
    for (Wait wait : List.copyOf(waits)) {
      if (wait.isOver.getAsBoolean()) {
        wait.over.complete(null);
      } else if (site.nowMs() > wait.untilMs || other.closedBecause != null) {
        wait.over.completeExceptionally(
            new StandbyFailure(Objects.requireNonNullElse(other.closedBecause, wait.failure)));
      }
    }
    waits.removeIf(wait -> wait.over.isDone());
  }

  private CompletableFuture<Void> await(BooleanSupplier isOver, String failure) {
    Wait wait = new Wait(isOver, site.nowMs() + STEP_WAIT_MS, failure, new CompletableFuture<>());
    waits.add(wait);
    return wait.over;
  }

  CompletableFuture<Void> takeOver(Follower follower) {
    if (takingOver) {
      throw new StandbyFailure("a switchover is already under way");
    }
    takingOver = true;
    // It catches up twice, since a letter may have left one shard for another that had already
    // answered.
    return other
        .call(new SiteMessage.Pause(), SiteMessage.Done.class)
        .thenCompose(paused -> catchUp(follower))
        .thenCompose(once -> catchUp(follower))
        .thenCompose(twice -> other.call(new SiteMessage.StepDown(), SiteMessage.Done.class))
        .thenCompose(
            done ->
                site.changeRole(
                    own ->
                        own.isStandby()
                            ? own.as(SiteRole.Kind.PRIMARY, 0)
                                .in(own.family(), own.term() + 1, own.salt())
                            : own))
        .whenComplete(
            (done, failure) -> {
              takingOver = false;
              if (failure != null) {
                other.tell(new SiteMessage.Resume());
              }
            });
  }

  private CompletableFuture<Void> catchUp(Follower follower) {
    long nowMs = site.nowMs();
    return await(
        () -> follower.isSettledAfter(nowMs),
        "the standby did not catch up in time, so the primary serves again");
  }

  CompletableFuture<Void> pause() {
    return site.changeRole(
            own -> {
              if (!own.serves()) {
                throw new StandbyFailure("the primary is already switching over");
              }
              return own.as(SiteRole.Kind.PAUSED, site.nowMs());
            })
        .thenCompose(
            done -> {
              pausedRevision = site.role().revision();
              return await(
                  () -> board.hasNoClientsSince(pausedRevision),
                  "the primary's nodes did not close their clients in time");
            });
  }

  CompletableFuture<Void> stepDown() {
    return site.changeRole(
        own -> {
          if (own.revision() != pausedRevision) {
            throw new StandbyFailure("the switchover took too long, so the primary serves again");
          }
          return own.as(SiteRole.Kind.STANDBY, site.nowMs()).followedBy(List.of());
        });
  }

  /** Serves again, if this connection has paused the site and it has not stepped down. */
  CompletableFuture<Void> resume() {
    return site.changeRole(
        own -> own.revision() == pausedRevision ? own.as(SiteRole.Kind.PRIMARY, 0) : own);
  }
}
