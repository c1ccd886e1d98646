package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.SiteRole;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.definition.QueueDefinition;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * A node's part in keeping a standby site: it holds the connections to other sites, and promotes or
 * switches over on request. Any thread may use it. Futures fail with a {@link StandbyFailure}.
 */
public final class Standby {
  /**
   * Ends a backup's topology. Every standby then refuses the restored site, even if its queues have
   * moved since, and so have lost the versions that would give it away.
   */
  public static final Change RESTORED =
      new Change.RemoveParameter(Parameter.GLOBAL, SiteNotes.COMPONENT, SiteNotes.MARK);

  private static final String SWITCH_OVER = "standby.switchover";
  private static final long FOLLOWING_TICK_MS = 10;
  private static final long CONNECTED_TICK_MS = 50;
  private static final long IDLE_TICK_MS = 500;

  private final Site site;
  private final Board board;
  private final List<Conversation> conversations = new ArrayList<>();
  private volatile String name;
  private volatile boolean dials;
  private SiteRole.Kind lastKind;
  private boolean resuming;
  private boolean ticksFast;
  private volatile Runnable onConnect = () -> {};

  /** Does nothing until {@link #tick} is called. {@code connections} counts this node's clients. */
  public Standby(Site site, IntSupplier connections) {
    this.site = site;
    board = new Board(site, connections);
    name = nameFrom(site.nodes().self());
    lastKind = site.role().kind();
    site.nodes()
        .serve(
            SWITCH_OVER,
            standby ->
                onThread(() -> switchOverHere(new String(standby, StandardCharsets.UTF_8)))
                    .handle(
                        (done, failure) ->
                            (failure == null ? "" : StandbyFailure.reasonOf(failure))
                                .getBytes(StandardCharsets.UTF_8)));
  }

  /** Two sites often have the same settings, so a name alone would not tell them apart. */
  private static String nameFrom(String base) {
    return base + "-" + HexFormat.of().toHexDigits((short) QueueDefinition.newId());
  }

  private <T> CompletableFuture<T> onThread(Supplier<CompletableFuture<T>> work) {
    return CompletableFuture.completedFuture(work).thenComposeAsync(Supplier::get, site.thread());
  }

  /**
   * Takes the node's settings. A site that dials becomes a standby, unless it has a role already.
   *
   * @param dialsOtherSite whether {@code standby.of} is set
   */
  public CompletableFuture<Void> configure(String siteName, boolean dialsOtherSite) {
    name = nameFrom(siteName);
    dials = dialsOtherSite;
    return onThread(
        () ->
            site.changeRole(
                own -> {
                  if (!dialsOtherSite || own.revision() > 0) {
                    return own;
                  } else if (site.topology().queues().stream()
                      .anyMatch(queue -> queue.definition().outlivesRestart())) {
                    throw new StandbyFailure(
                        "standby.of is set, but this node has queues of its own, which following would delete. A new standby needs an empty data directory");
                  }
                  return own.as(SiteRole.Kind.STANDBY, 0).named(name);
                }));
  }

  /** Begins to talk to another site over a socket that this one has dialled or accepted. */
  public SiteConnection connect(SiteConnection.Transport transport, boolean dialled) {
    SiteConnection connection = new SiteConnection(site, transport);
    site.thread()
        .execute(
            () -> {
              conversations.add(new Conversation(site, connection, board, name, dialled));
              if (!ticksFast) {
                onConnect.run();
              }
            });
    return connection;
  }

  /** Says why the other site could not be dialled. */
  public void unreachable(String reason) {
    site.thread()
        .execute(
            () -> {
              if (site.role().isStandby()) {
                board.down(site.role().name(), reason);
              }
            });
  }

  /** Keeps calling {@link #tick} on the site's thread, until that stops. */
  public void runOn(ScheduledExecutorService thread) {
    Futures.every(
        thread,
        IDLE_TICK_MS,
        IDLE_TICK_MS,
        () -> {
          if (!ticksFast) {
            tickWhileConnected(thread);
          }
        });
    onConnect = () -> tickWhileConnected(thread);
  }

  private void tickWhileConnected(ScheduledExecutorService thread) {
    ticksFast = false;
    tick();
    if (!conversations.isEmpty() && !thread.isShutdown()) {
      ticksFast = true;
      boolean follows = conversations.stream().anyMatch(Conversation::follows);
      Futures.after(
          thread,
          follows ? FOLLOWING_TICK_MS : CONNECTED_TICK_MS,
          () -> tickWhileConnected(thread));
    }
  }

  /** Does what is due. Call it on the site's thread. */
  public void tick() {
    SiteRole own = site.role();
    if (own.kind() != lastKind) {
      announce(own);
    }
    if (own.revision() > 0) {
      board.askOthersIfDue();
    }
    if (own.kind() == SiteRole.Kind.PAUSED
        && Math.abs(site.nowMs() - own.sinceMs()) > Switchover.MAX_PAUSE_MS
        && !resuming) {
      resuming = true;
      Futures.whenDone(
          site.changeRole(now -> now.equals(own) ? now.as(SiteRole.Kind.PRIMARY, 0) : now),
          (done, failure) -> resuming = false);
    }
    // The newest comes first, since an older one to the same site may be dead without knowing it.
    boolean mayFollow = true;
    for (int i = conversations.size() - 1; i >= 0; i--) {
      Conversation each = conversations.get(i);
      if (!each.advance(mayFollow && (each.dialled || !dials))) {
        conversations.remove(i);
      }
      mayFollow &= !each.follows();
    }
  }

  private void announce(SiteRole own) {
    if (own.isStandby() || lastKind == SiteRole.Kind.STANDBY) {
      board.clear();
    }
    lastKind = own.kind();
    LogEvents.of("standby.role_changed")
        .warn(
            switch (own.kind()) {
              case PRIMARY -> "This site is the primary, and serves clients";
              case PAUSED -> "This site has closed its clients, to switch over to its standby";
              case STANDBY -> "This site is a standby, and refuses clients";
            });
  }

  public StandbyStatus status() {
    SiteRole own = site.role();
    return new StandbyStatus(
        own,
        (own.isStandby() ? List.of(own.name()) : own.standbys()).stream().map(board::of).toList());
  }

  /**
   * Makes this site the primary, whatever has become of the other. It does nothing to a primary.
   *
   * @param force whether to do so even if its first copy is not whole
   */
  public CompletableFuture<Void> promote(boolean force) {
    return onThread(
        () ->
            site.changeRole(
                own -> {
                  if (!own.isStandby()) {
                    return own;
                  } else if (own.sinceMs() == 0 && !force) {
                    throw new StandbyFailure(
                        "this standby has not finished its first copy, so queues would be missing or empty. To promote it anyway, use force=true, or --force on the command line");
                  }
                  return own.as(SiteRole.Kind.PRIMARY, 0)
                      .in(own.family(), own.term() + 1, QueueDefinition.newId() >>> 31);
                }));
  }

  /** Swaps the roles of the primary and its standby with nothing lost. Either may be asked. */
  public CompletableFuture<Void> switchOver() {
    return onThread(
        () -> {
          List<Progress> following =
              status().standbys().stream()
                  .filter(each -> each.state() == Progress.State.FOLLOWING)
                  .toList();
          if (following.size() != 1) {
            throw new StandbyFailure(
                following.isEmpty()
                    ? "a switchover needs a standby whose state is 'following'"
                    : "several standbys follow this site: ask the one that is to take over");
          }
          String standby = following.get(0).name();
          return site.nodes()
              .call(board.nodeOf(standby), SWITCH_OVER, standby.getBytes(StandardCharsets.UTF_8))
              .thenAccept(
                  reason -> {
                    if (reason.length > 0) {
                      throw new StandbyFailure(new String(reason, StandardCharsets.UTF_8));
                    }
                  });
        });
  }

  private CompletableFuture<Void> switchOverHere(String standby) {
    return conversations.stream()
        .filter(each -> each.follows() || each.leads(standby))
        .reduce((older, newer) -> newer)
        .orElseThrow(() -> new StandbyFailure("the sites are no longer connected"))
        .switchOver();
  }

  /** Deletes the {@link KeptDefinitions}. */
  public CompletableFuture<Void> discardKeptDefinitions() {
    return onThread(
        () -> {
          List<Change> removals = KeptDefinitions.discard(site.topology());
          return removals.isEmpty()
              ? CompletableFuture.completedFuture(null)
              : site.commit(removals);
        });
  }

  /** Stops expecting a standby that is gone for good. One that connects again is listed again. */
  public CompletableFuture<Void> forget(String standby) {
    return onThread(
        () ->
            site.changeRole(
                own ->
                    own.serves() && own.standbys().contains(standby)
                        ? own.as(own.kind(), own.sinceMs())
                            .followedBy(
                                own.standbys().stream()
                                    .filter(each -> !each.equals(standby))
                                    .toList())
                        : own));
  }
}
