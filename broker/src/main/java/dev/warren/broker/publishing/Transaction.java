package dev.warren.broker.publishing;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.consuming.Unacked;
import dev.warren.broker.contract.Violation;
import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.SessionContext;
import dev.warren.codec.FieldTable;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.PublishBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a transactional channel has published and settled since its last commit. */
public final class Transaction {
  private record Settled(Unacked.Item item, Outcome outcome) {}

  private record Returned(Address address, Content content) {}

  /** The messages that break a contract, and how the first of them does. */
  private record Violations(Violation first, PublishBatch messages) {}

  private final SessionContext session;
  private final ChannelListener listener;

  private final List<Settled> settled = new ArrayList<>();
  private final List<Returned> returned = new ArrayList<>();
  private final ContractParking contractParking;
  private TransactionCommit next;
  private CompletableFuture<?> committing = CompletableFuture.completedFuture(null);
  private @Nullable Violations violations;
  private long reservedBytes;
  public long publishes;

  public Transaction(
      SessionContext session, ChannelListener listener, ContractParking contractParking) {
    this.contractParking = contractParking;
    this.session = session;
    this.next = new TransactionCommit(session);
    this.listener = listener;
  }

  void publish(Route route, Address address, boolean mandatory, Content content, FieldTable notes) {
    publishes++;
    long size = sizeOf(address, content, notes);
    if (route.targets.length > 0) {
      reserve(size + (long) Long.BYTES * route.queues);
      next.messages.add(
          session.blocks, address, content, session.shards.publishMs(), notes, route.queueIds());
      Arrays.stream(route.targets).forEach(next::publishesTo);
    }
    if (mandatory && route.queues == 0) {
      reserve(size);
      returned.add(new Returned(address, content.copy()));
    }
  }

  /**
   * Makes the transaction fail for a broken contract. Its commit will park this message, and do
   * nothing else.
   */
  void violate(Address address, ContractParking.Marked parked, Violation violation) {
    publishes++;
    Content marked = parked.content();
    FieldTable notes = parked.notes();
    reserve(sizeOf(address, marked, notes));
    if (violations == null) {
      violations = new Violations(violation, new PublishBatch(0));
    }
    violations.messages.add(
        session.blocks, address, marked, session.shards.publishMs(), notes, PublishBatch.toPark());
  }

  private static long sizeOf(Address address, Content content, FieldTable notes) {
    return Message.sizeOf(address, content, notes) + (content.isLarge() ? content.bodySize() : 0L);
  }

  private void reserve(long bytes) {
    MemoryBudget budget = session.services.transactions();
    if (!budget.tryReserve(bytes)) {
      throw precondition(
          "transaction too large: uncommitted messages on this node may take %d bytes in all"
              .formatted(budget.limit()));
    }
    reservedBytes += bytes;
  }

  public void settle(Unacked.Item item, Outcome outcome) {
    settled.add(new Settled(item, outcome));
  }

  public int settlements() {
    return settled.size();
  }

  public long acks() {
    return violations != null
        ? 0
        : settled.stream().filter(each -> each.outcome == Outcome.ACKED).count();
  }

  /** Commits atomically: a crash leaves all of it or nothing. */
  public CompletableFuture<Void> commit() {
    if (violations != null) {
      return fail(violations);
    }
    settled.forEach(each -> next.settle(each.item.source(), each.outcome, each.item.messageId()));
    returned.forEach(message -> listener.returned(message.address, message.content));
    long reserved = reservedBytes;
    reservedBytes = 0;
    CompletableFuture<Void> result = next.run();
    clear();
    committing = result.handle((done, failure) -> release(reserved));
    return result;
  }

  private @Nullable Void release(long bytes) {
    session.services.transactions().release(bytes);
    return null;
  }

  /** Completes once no commit is under way, so that the session may detach from its shards. */
  public CompletableFuture<?> committed() {
    return committing;
  }

  /**
   * Parks the invalid messages and then fails. That closes the channel, which rolls back the rest.
   */
  private CompletableFuture<Void> fail(Violations found) {
    violations = null;
    return contractParking
        .send(found.messages)
        .thenRun(
            () -> {
              throw precondition(found.first.describe());
            });
  }

  /** Returns the deliveries that are unacknowledged again. */
  public List<Unacked.Item> rollback() {
    if (violations != null) {
      violations.messages.release();
      violations = null;
    }
    next.messages.release();
    List<Unacked.Item> items = settled.stream().map(Settled::item).toList();
    clear();
    return items;
  }

  private void clear() {
    next = new TransactionCommit(session);
    settled.clear();
    returned.clear();
    release(reservedBytes);
    reservedBytes = 0;
    publishes = 0;
  }
}
