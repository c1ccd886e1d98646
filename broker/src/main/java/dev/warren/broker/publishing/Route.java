package dev.warren.broker.publishing;

import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.Violation;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.ShardLink;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Routing;
import dev.warren.codec.FieldTable;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The queues that a message goes to, grouped by shard. */
public final class Route {
  static final class Target {
    final ShardLink link;
    final long[] queueIds;

    private Target(ShardLink link, List<Queue> queues) {
      this.link = link;
      this.queueIds = new long[queues.size()];
      for (int i = 0; i < queueIds.length; i++) {
        queueIds[i] = queues.get(i).id();
      }
    }
  }

  final Target[] targets;
  private long @Nullable [] queueIds;

  /** How many queues it reaches, not counting the histories of exchanges. */
  public final int queues;

  /** The notes to store with each message on this route. */
  final FieldTable notes;

  /** Null rather than empty, which is the cheapest test for the many routes without any. */
  private final @Nullable List<Contract> contracts;

  /** The header that holds the key of a message's trail, or null if this route has none. */
  final @Nullable String trailHeader;

  public Route(SessionContext session, Routing routing) {
    List<Contract> met = routing.contracts();
    this.contracts = met.isEmpty() ? null : met;
    List<Queue> queues = routing.queues();
    this.notes = routing.notes();
    this.trailHeader = routing.trailHeader();
    this.queues = routing.destinations().size();
    if (queues.size() == 1) {
      targets = new Target[] {new Target(session.shards.publishLink(queues.get(0)), queues)};
      return;
    }
    Map<ShardLink, List<Queue>> byShard = new LinkedHashMap<>();
    for (Queue queue : queues) {
      byShard
          .computeIfAbsent(session.shards.publishLink(queue), link -> new ArrayList<>())
          .add(queue);
    }
    targets =
        byShard.entrySet().stream()
            .map(e -> new Target(e.getKey(), e.getValue()))
            .toArray(Target[]::new);
  }

  /** Returns the first enforced contract that this message violates, or null. */
  public @Nullable Violation inspect(SessionContext session, Address address, Content content) {
    return contracts == null
        ? null
        : Contract.inspect(contracts, address, content, session.nowMs());
  }

  /** Returns the ids of the queues in all shards. */
  public long[] queueIds() {
    if (queueIds == null) {
      queueIds =
          Arrays.stream(targets).flatMapToLong(target -> Arrays.stream(target.queueIds)).toArray();
    }
    return queueIds;
  }
}
