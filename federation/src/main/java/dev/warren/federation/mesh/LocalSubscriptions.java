package dev.warren.federation.mesh;

import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.MeshSubscription;
import dev.warren.codec.record.RecordCodec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tracks this site's mesh subscriptions, and sends their changes to one peer page by page. */
final class LocalSubscriptions {
  /** With the rest of an update, a page stays within a frame of 64 KiB. */
  private static final int PAGE_BYTES = 24 << 10;

  private static final int MAX_ARGUMENTS_BYTES = 8 << 10;

  private final Set<MeshSubscription> sent = new HashSet<>();
  private final List<MeshSubscription> toAdd = new ArrayList<>();
  private final List<MeshSubscription> toRemove = new ArrayList<>();
  private int count;

  /** Takes the bindings of these exchanges as they are now. */
  void refresh(List<Exchange> exchanges) {
    Set<MeshSubscription> now = new HashSet<>();
    for (Exchange exchange : exchanges) {
      exchange
          .bindings()
          .forEach(binding -> now.add(fitted(MeshSubscription.of(exchange, binding))));
    }
    count = now.size();
    toAdd.clear();
    toRemove.clear();
    now.stream().filter(subscription -> !sent.contains(subscription)).forEach(toAdd::add);
    sent.stream().filter(subscription -> !now.contains(subscription)).forEach(toRemove::add);
  }

  /**
   * Widens a subscription that is too large to send to the whole exchange. Its binding filters
   * here.
   */
  private MeshSubscription fitted(MeshSubscription subscription) {
    return subscription.arguments().isEmpty()
            || RecordCodec.toBytes(subscription).length <= MAX_ARGUMENTS_BYTES
        ? subscription
        : MeshSubscription.toAll(subscription.exchange());
  }

  int count() {
    return count;
  }

  /** Returns the next page of changes, which then count as sent. */
  MeshProtocol.Update nextUpdate(
      List<String> sees,
      List<String> refused,
      @Nullable String blockedReason,
      ParkedEvents parked,
      @Nullable SiteContracts contracts,
      Supplier<List<MeshCalls.Part>> calls) {
    List<MeshSubscription> added = page(toAdd);
    List<MeshSubscription> removed = added.isEmpty() ? page(toRemove) : List.of();
    sent.addAll(added);
    removed.forEach(sent::remove);
    return new MeshProtocol.Update(
        added,
        removed,
        !toAdd.isEmpty() || !toRemove.isEmpty(),
        sees,
        refused,
        blockedReason,
        parked,
        contracts,
        // A frame has room for calls only if it has nothing else that is large.
        added.isEmpty() && removed.isEmpty() && contracts == null ? calls.get() : List.of(),
        null);
  }

  private List<MeshSubscription> page(List<MeshSubscription> unsent) {
    List<MeshSubscription> page = new ArrayList<>();
    for (int bytes = 0; bytes < PAGE_BYTES && !unsent.isEmpty(); ) {
      MeshSubscription next = unsent.remove(unsent.size() - 1);
      page.add(next);
      bytes += RecordCodec.toBytes(next).length;
    }
    return page;
  }
}
