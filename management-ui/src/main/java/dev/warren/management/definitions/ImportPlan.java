package dev.warren.management.definitions;

import dev.warren.broker.session.Services;
import dev.warren.broker.topology.Change;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changes that an import of definitions would make, checked and not yet committed.
 *
 * @param changes with new queues on no shard yet
 * @param warnings about entries that are left out or have no effect
 */
public record ImportPlan(List<Change> changes, List<String> warnings) {
  /** This plan and one more change, in the same commit. */
  public ImportPlan and(Change change) {
    return new ImportPlan(Stream.concat(changes.stream(), Stream.of(change)).toList(), warnings);
  }

  /** The same, with parameters that act with this user's rights instead of the operator's. */
  public ImportPlan by(String author) {
    return new ImportPlan(
        changes.stream()
            .map(
                change ->
                    change instanceof Change.PutParameter put
                        ? new Change.PutParameter(put.parameter().by(author))
                        : change)
            .toList(),
        warnings);
  }

  /** Applies all of it or none. */
  public CompletableFuture<Void> commit(Services services) {
    return services.topologyLog().commit(placed(services, null));
  }

  /** As {@link #commit}, for a client, who is told if a majority is long out of reach. */
  public CompletableFuture<Void> commitOrGiveUp(Services services, String user) {
    return services.commitAs(user, placed(services, user));
  }

  private List<Change> placed(Services services, @Nullable String user) {
    return changes.stream().map(change -> placed(change, services, user)).toList();
  }

  private static Change placed(Change change, Services services, @Nullable String user) {
    if (change instanceof Change.AddQueue add) {
      return new Change.AddQueue(
          services.shards().place(services.rules().asDeclared(add.queue(), user)));
    } else if (change instanceof Change.AddExchange add) {
      return Change.AddExchange.of(add.exchange(), services.shards()::place);
    }
    return change;
  }
}
