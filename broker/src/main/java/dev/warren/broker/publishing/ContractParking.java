package dev.warren.broker.publishing;

import dev.warren.broker.contract.Violation;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.session.Confirms;
import dev.warren.broker.session.MeshEndpoint;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.ShardLink;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Notes;
import dev.warren.queues.request.PublishBatch;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Parks the messages published on one channel that break a contract, instead of routing them. */
public final class ContractParking {

  private static final String SITE_HEADER = "x-parked-site";

  /** The messages that wait while the parked queue is being declared. */
  private record Pending(PublishBatch batch, Confirms.Runs runs) {}

  private final SessionContext session;
  private final Queues queues;
  private @Nullable Pending pending;
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);

  ContractParking(SessionContext session, Queues queues) {
    this.session = session;
    this.queues = queues;
  }

  /** A message as it is parked. It borrows the publisher's body. */
  public record Marked(Content content, FieldTable notes) {}

  /**
   * Adds headers that say why the message is parked, and the notes that a redrive needs to route it
   * again.
   */
  public static Marked mark(
      SessionContext session, Content content, FieldTable routed, Violation violation) {
    MeshEndpoint mesh = session.mesh;
    BasicProperties properties = violation.mark(content.properties());
    FieldTable headers = Objects.requireNonNull(properties.headers()).without(SITE_HEADER);
    FieldValue site = FieldValue.of(mesh == null ? "" : mesh.site());
    FieldTable notes =
        Notes.withVhost(routed, session.vhost.name(), session.vhost.id())
            .without(Notes.MESH)
            .without(Notes.CROSSED)
            .with(Notes.PEER, site);
    return new Marked(
        content.withProperties(
            properties.withHeaders(mesh == null ? headers : headers.with(SITE_HEADER, site))),
        notes);
  }

  /**
   * Parks a message. Once that is committed the publisher gets a nack, but a link gets an ack,
   * since it would only retry.
   */
  void park(@Nullable Confirms confirms, Address address, Marked marked, Violation violation) {
    Queue parked = session.vhost.queue(QueueDefinition.PARKED_QUEUE);
    PublishBatch batch;
    Confirms.Runs runs;
    if (parked != null && pending == null) {
      ShardLink link = session.shards.publishLink(parked);
      batch = link.batch();
      runs = link.runs();
    } else {
      Pending waiting = pending == null ? gather() : pending;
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
    batch.add(
        session.blocks,
        address,
        marked.content,
        session.shards.publishMs(),
        marked.notes,
        PublishBatch.toPark());
    if (pending != null) {
      session.sent(batch.bytes() - before);
    }
  }

  private Pending gather() {
    Pending waiting = new Pending(new PublishBatch(0), new Confirms.Runs());
    pending = waiting;
    // This is always asynchronous, even if the queue has just appeared, since the first message is
    // yet to be added.
    CompletableFuture<?> declared =
        queues
            .ensureParked()
            .whenCompleteAsync(
                (done, failure) -> {
                  pending = null;
                  session.received(waiting.batch.bytes());
                },
                session.executor);
    Futures.logFailure(
        sendAfter(declared, waiting.batch).thenAccept(waiting.runs::finish), "park a message");
    return waiting;
  }

  /** Parks marked messages. Completes with the indexes of those that could not be. */
  CompletableFuture<List<Integer>> send(PublishBatch batch) {
    return sendAfter(queues.ensureParked(), batch);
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
    Queue parked = session.vhost.queue(QueueDefinition.PARKED_QUEUE);
    if (parked != null) {
      return session.shards.publishLink(parked).transact(batch, List.of(), null);
    }
    session.services.drops().add(DropReason.QUEUE_DELETED, batch.count());
    batch.release();
    return CompletableFuture.completedFuture(IntStream.range(0, batch.count()).boxed().toList());
  }

  /**
   * Completes once every waiting message has been sent, so that the session may detach from its
   * shards.
   */
  public CompletableFuture<?> handedOver() {
    return handedOver;
  }
}
