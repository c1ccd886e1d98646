package dev.warren.broker.client;

import dev.warren.broker.contract.Violation;
import dev.warren.broker.message.Address;
import dev.warren.broker.message.Content;
import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Notes;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.port.PublishBatch;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends a channel's messages that break a contract to the parked queue, and nowhere else. */
final class Quarantine {
  static final long[] PARK = {PublishBatch.PARK};
  private static final String SITE_HEADER = "x-parked-site";

  /** What gathers while the parked queue is being made. */
  private record Early(PublishBatch batch, Confirms.Runs runs) {}

  private final Session session;
  private @Nullable Early early;
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);

  Quarantine(Session session) {
    this.session = session;
  }

  /** A message as it is parked. It borrows the publisher's body. */
  record Marked(Content content, FieldTable notes) {}

  /** Says why the message is parked, and keeps what a redrive needs to route it as it came. */
  static Marked mark(Session session, Content content, FieldTable routed, Violation violation) {
    MeshEnd mesh = session.mesh().end;
    BasicProperties properties = violation.mark(content.properties());
    FieldTable headers = Objects.requireNonNull(properties.headers()).without(SITE_HEADER);
    FieldValue site = FieldValue.of(mesh == null ? "" : mesh.peer.site());
    FieldTable notes =
        routed
            .without(Notes.MESH)
            .without(Notes.CROSSED)
            .with(Notes.VHOST, FieldValue.of(session.vhost.name()))
            .with(Notes.PEER, site);
    return new Marked(
        new Content()
            .properties(
                properties.withHeaders(mesh == null ? headers : headers.with(SITE_HEADER, site)))
            .body(content.body(), content.bodyOffset(), content.bodySize()),
        notes);
  }

  /**
   * Answers once the copy is safe: with a nack, or with an ack to a link, which would only retry.
   */
  void park(@Nullable Confirms confirms, Address address, Marked marked, Violation violation) {
    Queue parked = session.vhost.queue(Policies.PARKED_QUEUE);
    PublishBatch batch;
    Confirms.Runs runs;
    if (parked != null && early == null) {
      ShardLink link = session.publishLink(parked);
      batch = link.batch();
      runs = link.runs();
    } else {
      Early waiting = early == null ? gather() : early;
      batch = waiting.batch;
      runs = waiting.runs;
    }
    if (confirms != null) {
      confirms.nextPublish();
      runs.add(confirms, batch.count());
      if (!session.listener.isLink()) {
        confirms.refuseLatest(violation.describe());
      }
    }
    long before = batch.bytes();
    batch.add(session.blocks, address, marked.content, session.nowMs(), marked.notes, PARK);
    if (early != null) {
      session.sent(batch.bytes() - before);
    }
  }

  private Early gather() {
    Early waiting = new Early(new PublishBatch(0), new Confirms.Runs());
    early = waiting;
    // Not at once even if the queue has just appeared: the first message is still to be added.
    CompletableFuture<?> declared =
        session
            .queues()
            .ensureParked()
            .whenCompleteAsync(
                (done, failure) -> {
                  early = null;
                  session.received(waiting.batch.bytes());
                },
                session.inTurn);
    var unused = sendAfter(declared, waiting.batch).thenAccept(waiting.runs::finish);
    return waiting;
  }

  /** Parks marked messages. Completes with the indexes of those that could not be. */
  CompletableFuture<List<Integer>> send(PublishBatch batch) {
    return sendAfter(session.queues().ensureParked(), batch);
  }

  private CompletableFuture<List<Integer>> sendAfter(
      CompletableFuture<?> declared, PublishBatch batch) {
    CompletableFuture<Void> sent = new CompletableFuture<>();
    handedOver = CompletableFuture.allOf(handedOver, sent);
    return declared
        .handle((done, failure) -> batch)
        .thenCompose(
            whole -> {
              CompletableFuture<List<Integer>> receipt = transact(whole);
              sent.complete(null);
              return receipt;
            });
  }

  private CompletableFuture<List<Integer>> transact(PublishBatch batch) {
    Queue parked = session.vhost.queue(Policies.PARKED_QUEUE);
    if (parked != null) {
      return session.publishLink(parked).transact(batch, List.of(), null);
    }
    session.services.drops().add(DropReason.QUEUE_DELETED, batch.count());
    batch.release();
    return CompletableFuture.completedFuture(IntStream.range(0, batch.count()).boxed().toList());
  }

  /** Completes once nothing waits here, so that the session may leave its shards. */
  CompletableFuture<?> handedOver() {
    return handedOver;
  }
}
