package dev.warren.queues.shard;

import dev.warren.queues.admission.Reservations;
import dev.warren.queues.delivery.Annotator;
import dev.warren.queues.delivery.Dispatcher;
import dev.warren.queues.delivery.LinkConsumers;
import dev.warren.queues.delivery.PreparedSettlements;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.lifecycle.QueueLifecycle;
import dev.warren.queues.lifecycle.Subscriptions;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.move.Moves;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Event.Refusal;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.stream.StreamDelivery;
import dev.warren.queues.stream.StreamRequests;

/**
 * Serves a shard's requests about one queue, such as subscribe, get and delete, or passes them to
 * the class that does.
 */
final class QueueRequests {
  private final Commands commands;
  private final Commits commits;
  private final DropCounts drops;
  private final Reservations reservations;
  private final StreamRequests streams;
  private final LinkConsumers links;
  private final Dispatcher dispatcher;
  private final PreparedSettlements prepared;
  private final Moves moves;
  private final QueueLifecycle lifecycle;
  private final Subscriptions subscriptions;
  private final MessageJobs jobs;
  private final Annotator annotator;

  QueueRequests(
      Commands commands,
      Commits commits,
      DropCounts drops,
      Reservations reservations,
      StreamRequests streams,
      LinkConsumers links,
      Dispatcher dispatcher,
      PreparedSettlements prepared,
      Moves moves,
      QueueLifecycle lifecycle,
      Subscriptions subscriptions,
      MessageJobs jobs,
      Annotator annotator) {
    this.commands = commands;
    this.commits = commits;
    this.drops = drops;
    this.reservations = reservations;
    this.streams = streams;
    this.links = links;
    this.dispatcher = dispatcher;
    this.prepared = prepared;
    this.moves = moves;
    this.lifecycle = lifecycle;
    this.subscriptions = subscriptions;
    this.jobs = jobs;
    this.annotator = annotator;
  }

  void serve(ShardClient client, Request.ToQueue request) {
    LiveQueue queue = lifecycle.find(request.queueId());
    long ticket = request.ticket();
    if (queue == null) {
      client.tell(new Event.Refused(ticket, Refusal.GONE));
    } else if (request instanceof Request.ToStream toStream) {
      client.tell(streams.answer(queue, toStream), commits.awaitCommit());
    } else if (request instanceof Request.Get get) {
      lifecycle.used(queue);
      dispatcher.get(queue, client, ticket, get.noAck());
    } else if (request instanceof Request.Annotate annotate) {
      Event.Annotated answer = annotator.annotate(queue, annotate);
      client.tell(answer, commits.awaitCommit());
    } else if (request instanceof Request.Drain drain) {
      client.tell(dispatcher.drain(queue, client, drain));
    } else if (request instanceof Request.Subscribe subscribe) {
      subscriptions.subscribe(client, queue, subscribe);
    } else if (request instanceof Request.Unsubscribe unsubscribe) {
      subscriptions.unsubscribe(client, queue, unsubscribe);
    } else if (request instanceof Request.Inspect inspect) {
      if (inspect.isUse()) {
        lifecycle.used(queue);
      }
      client.tell(
          queue.isStream()
              ? StreamDelivery.seenBy(client, queue, queue.status(ticket))
              : queue.status(ticket));
    } else if (request instanceof Request.ReleaseReserved) {
      links.releaseUnattended(queue);
      client.tell(queue.status(ticket), commits.awaitCommit());
    } else if (request instanceof Request.FindIdleConsumer) {
      client.tell(new Event.IdleConsumer(ticket, queue.hasIdleConsumer()));
    } else if (request instanceof Request.Browse browse) {
      jobs.browse(client, queue, browse);
    } else if (request instanceof Request.Reserve reserve) {
      client.tell(reservations.reserve(client, queue, reserve));
    } else if (request instanceof Request.Prepare prepare) {
      prepared.prepare(client, queue, prepare);
    } else if (request instanceof Request.Barrier) {
      moves.afterPassingOn(queue, () -> client.tell(new Event.Status(ticket, 0, 0, 0)));
    } else if (request instanceof Request.Delete delete) {
      if (delete.ifEmpty() && queue.state.readyMessages() > 0) {
        client.tell(new Event.Refused(ticket, Refusal.NOT_EMPTY));
      } else if (delete.ifUnused() && queue.consumers.size() > 0) {
        client.tell(new Event.Refused(ticket, Refusal.IN_USE));
      } else {
        lifecycle.deleteAndAnswer(client, queue, ticket, delete.user());
      }
    }
  }

  Event.Status purge(LiveQueue queue, Request.Purge request) {
    links.releaseUnattended(queue);
    Event.Status before = queue.status(request.ticket());
    drops.add(DropReason.PURGED, before.ready());
    commands.trail().dropping(queue.state, DropReason.PURGED);
    commands.removeReady(queue.state);
    return before;
  }
}
