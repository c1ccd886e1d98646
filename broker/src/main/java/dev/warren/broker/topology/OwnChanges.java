package dev.warren.broker.topology;

import dev.warren.concurrent.Futures;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets the changes that this node has proposed be observed, and remembers their users meanwhile. So
 * in a cluster one node observes each change, and none does when a log is replayed.
 */
public final class OwnChanges {
  private final Map<Change, String> users = new ConcurrentHashMap<>();
  private volatile BooleanSupplier wanted = () -> false;
  private volatile Supplier<ChangeObserver> observers = () -> ChangeObserver.NONE;

  OwnChanges() {}

  /** Has a new observer follow each commit, for as long as that is wanted. */
  public void observe(BooleanSupplier isWanted, Supplier<ChangeObserver> newObserver) {
    observers = newObserver;
    wanted = isWanted;
  }

  ChangeObserver newObserver() {
    return wanted.getAsBoolean() ? observers.get() : ChangeObserver.NONE;
  }

  /** Runs a commit in the name of a user, or of {@link Parameter#OPERATOR}. */
  public CompletableFuture<Void> commitAs(
      String user, List<Change> changes, Function<List<Change>, CompletableFuture<Void>> commit) {
    if (!wanted.getAsBoolean()) {
      return commit.apply(changes);
    }
    changes.forEach(change -> users.put(change, user));
    CompletableFuture<Void> done = commit.apply(changes);
    Futures.whenDone(
        done, (none, failure) -> changes.forEach(change -> users.remove(change, user)));
    return done;
  }

  /** Returns who asked for a change that is being applied, or null if the broker made it itself. */
  public @Nullable String userOf(Change change) {
    return users.get(change);
  }
}
