package dev.warren.broker.standby;

import dev.warren.broker.topology.SiteRole;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One connection to another site. Whichever of the two is the standby at the time follows the other
 * over it.
 */
final class Conversation {
  private static final long HELLO_INTERVAL_MS = 1_000;
  private static final long REPORT_INTERVAL_MS = 200;
  private static final long MAX_SILENCE_MS = 10_000;

  /** A connection that is of no use is closed after this, so that the next URI has its turn. */
  private static final long MAX_USELESS_MS = 3_000;

  private static final CompletableFuture<SiteMessage> DONE =
      CompletableFuture.completedFuture(new SiteMessage.Done());

  final SiteConnection connection;
  final boolean dialled;

  private final Site site;
  private final Board board;
  private final String name;
  private final Switchover switchover;
  private @Nullable SiteRole other;
  private @Nullable Exporter exporter;
  private @Nullable Follower follower;
  private long greetedRevision = -1;
  private long greetedMs;
  private long reportedMs;
  private long usefulMs;
  private boolean changingRole;

  Conversation(Site site, SiteConnection connection, Board board, String name, boolean dialled) {
    this.site = site;
    this.connection = connection;
    this.board = board;
    this.name = name;
    this.dialled = dialled;
    switchover = new Switchover(site, connection, board);
    usefulMs = site.nowMs();
    connection.handler = this::answer;
  }

  boolean follows() {
    return follower != null;
  }

  /** Whether this site is the primary, and the other is this standby of it. */
  boolean leads(String standby) {
    return other != null && other.name().equals(standby) && isFollowed();
  }

  private boolean isFollowed() {
    SiteRole own = site.role();
    return other != null
        && other.isStandby()
        && !own.isStandby()
        && own.family() != 0
        && other.family() == own.family()
        && other.term() <= own.term();
  }

  /**
   * Does what is due, and returns whether the connection is still open.
   *
   * @param mayFollow false if another connection is the one to follow over
   */
  boolean advance(boolean mayFollow) {
    long nowMs = site.nowMs();
    if (!connection.isAllowed()) {
      connection.close("the user is no longer an administrator");
    } else if (!site.nodes().hasMajority()) {
      connection.close("node " + site.nodes().self() + " does not reach a majority of its cluster");
    } else if (nowMs - connection.lastHeardMs > MAX_SILENCE_MS) {
      connection.close("the other site is silent");
    }
    switchover.advance();
    if (connection.closedBecause != null) {
      end(connection.closedBecause);
      return false;
    }
    greet();
    if (other != null && !changingRole) {
      act(other, mayFollow);
    }
    return true;
  }

  private void greet() {
    SiteRole own = site.role();
    if (own.revision() != greetedRevision
        || Math.abs(site.nowMs() - greetedMs) >= HELLO_INTERVAL_MS) {
      greetedRevision = own.revision();
      greetedMs = site.nowMs();
      connection.tell(new SiteMessage.Hello(SiteMessage.VERSION, own));
    }
  }

  private void act(SiteRole theirs, boolean mayFollow) {
    SiteRole own = site.role();
    Meeting meeting = Meeting.of(own, theirs, name, site.nowMs());
    if (!meeting.role().equals(own)) {
      changingRole = true;
      Futures.whenDone(
          site.changeRole(now -> Meeting.of(now, theirs, name, site.nowMs()).role()),
          (done, failure) -> changingRole = false);
      return;
    }
    connection.met.complete(null);
    String obstacle = meeting.obstacle();
    if (obstacle == null) {
      usefulMs = site.nowMs();
    } else if (site.nowMs() - usefulMs > MAX_USELESS_MS) {
      connection.close(obstacle);
    }
    if (obstacle == null && own.isStandby() && mayFollow) {
      follow(theirs);
    } else {
      stopFollowing();
    }
    if (own.isStandby()) {
      stopExporting();
    }
  }

  private void follow(SiteRole primary) {
    if (follower == null) {
      LogEvents.of("standby.connected").info("Following the primary {}", primary.name());
      follower = new Follower(site, connection, board, primary.salt());
    }
    follower.advance();
    if (site.nowMs() - connection.lastHeardMs < Board.SILENCE_MS) {
      board.put(follower.progress());
    } else {
      board.down(site.role().name(), "the primary is silent");
    }
    if (Math.abs(site.nowMs() - reportedMs) >= REPORT_INTERVAL_MS) {
      reportedMs = site.nowMs();
      connection.tell(new SiteMessage.Report(board.of(site.role().name())));
    }
  }

  private void stopFollowing() {
    if (follower != null) {
      follower.stop();
      follower = null;
    }
  }

  private void stopExporting() {
    if (exporter != null) {
      exporter.close();
      exporter = null;
    }
  }

  private void end(String reason) {
    if (site.role().isStandby() && (dialled || follows())) {
      board.down(site.role().name(), reason);
    } else if (other != null && exporter != null) {
      board.down(other.name(), reason);
    }
    stopFollowing();
    stopExporting();
    Futures.logExpectedFailure(switchover.resume(), "end a pause");
  }

  /** Begins a switchover, from either end. */
  CompletableFuture<Void> switchOver() {
    return follower != null
        ? switchover.takeOver(follower)
        : connection
            .call(new SiteMessage.TakeOver(), SiteMessage.Done.class)
            .thenAccept(done -> {});
  }

  private CompletableFuture<SiteMessage> answer(SiteMessage message) {
    if (message instanceof SiteMessage.Hello hello) {
      greeted(hello);
      return DONE;
    } else if (message instanceof SiteMessage.TakeOver && follower != null) {
      return switchover.takeOver(follower).thenCompose(done -> DONE);
    } else if (!isFollowed()) {
      throw new StandbyFailure("the other site is not the primary");
    } else if (message instanceof SiteMessage.Report report) {
      board.put(report.progress());
      return DONE;
    } else if (message instanceof SiteMessage.Describe describe) {
      return exporter().describe(describe);
    } else if (message instanceof SiteMessage.AskShard question) {
      return exporter().ask(question);
    } else if (message instanceof SiteMessage.Pause) {
      return switchover.pause().thenCompose(done -> DONE);
    } else if (message instanceof SiteMessage.StepDown) {
      return switchover
          .stepDown()
          .thenCompose(
              done -> {
                greet();
                return DONE;
              });
    }
    return switchover.resume().thenCompose(done -> DONE);
  }

  private void greeted(SiteMessage.Hello hello) {
    if (hello.version() != SiteMessage.VERSION) {
      connection.close(
          "the other site runs a version of Warren that this one cannot follow or lead");
    } else if (other != null && other.salt() != hello.role().salt()) {
      stopFollowing();
    }
    other = hello.role();
  }

  private Exporter exporter() {
    if (exporter == null) {
      exporter = new Exporter(site);
    }
    return exporter;
  }
}
