package dev.warren.management.messages;

import dev.warren.broker.access.Action;
import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.backlog.Destination;
import dev.warren.broker.json.Fields;
import dev.warren.broker.login.Resource;
import dev.warren.broker.login.Undecided;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request.Browse;
import dev.warren.queues.request.Request.TransferMode;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job that redrives, moves, copies or deletes a queue's messages, or cancels delayed ones. */
public final class TransferJob {
  private final MessageSource source;
  private final TransferMode how;
  private final @Nullable String to;
  private final Selection wanted;
  private final Job job;
  private final boolean byId;

  /** How many selected messages have not been met yet. */
  private long left;

  private TransferJob(Request request, MessageSource source) {
    this.source = source;
    QueueDefinition from = source.queue(request).definition();
    Fields given = request.fields();
    String action = given.text("action");
    how =
        Stream.of(TransferMode.REDRIVE, TransferMode.MOVE, TransferMode.COPY, TransferMode.DELETE)
            .filter(each -> each.name().toLowerCase(Locale.ROOT).equals(action))
            .findAny()
            .orElseThrow(
                () -> HttpError.badRequest("'action' must be redrive, move, copy or delete"));
    if (how != TransferMode.DELETE && source == MessageSource.DELAYED_EXCHANGE) {
      throw HttpError.badRequest("'action' must be delete for the messages of a delayed exchange");
    } else if (how != TransferMode.COPY && from.type() == QueueType.STREAM) {
      throw HttpError.badRequest(
          "a job cannot " + action + " a stream's records; copy or replay them, or erase a key");
    }
    to = how == TransferMode.MOVE || how == TransferMode.COPY ? given.text("to") : null;
    if (to != null && request.vhost().queue(to) == null) {
      throw HttpError.badRequest(
          "there is no " + QueueDefinition.describe(request.path("vhost"), to));
    } else if (how != TransferMode.DELETE
        && !request.caller().may(request.vhost(), Action.WRITE, Resource.EXCHANGE, "amq.default")) {
      throw HttpError.notAuthorised(
          "putting messages into a queue needs write access to 'amq.default'");
    }
    wanted = Selection.of(given);
    left = wanted.size();
    byId = given.has("ids");
    job = new Job(action, from, to, request.caller().principal().id());
    request.auditAs(action + " " + request.path("name") + (to == null ? "" : " to " + to));
  }

  public static void declare(Routes routes, Jobs jobs) {
    Rule reader = Rule.MANAGEMENT.inVhost().needs(Action.READ, "name");
    routes
        .post(MessageSource.QUEUE.path + "/jobs", reader, "queue.job")
        .async(request -> start(request, MessageSource.QUEUE, jobs));
    // Delayed messages are on their way to others, so reading them is not enough to cancel them.
    routes
        .post(
            MessageSource.DELAYED_EXCHANGE.path + "/jobs",
            reader.needs(Action.CONFIGURE, "name"),
            "exchange.job")
        .async(request -> start(request, MessageSource.DELAYED_EXCHANGE, jobs));
  }

  private static CompletableFuture<Response> start(
      Request request, MessageSource source, Jobs jobs) {
    return CompletableFuture.supplyAsync(
            () -> new TransferJob(request, source), request.runtime().workers())
        .thenCompose(transfer -> transfer.start(request, jobs));
  }

  /** A queue that is down refuses the request, so that no job starts long after it was asked. */
  private CompletableFuture<Response> start(Request request, Jobs jobs) {
    return source
        .withBacklog(request, backlog -> CompletableFuture.completedFuture(true))
        .thenApply(
            up -> jobs.start(request, job, session -> run(source.backlog(request, session))));
  }

  private CompletableFuture<Void> run(Backlog backlog) {
    JobSender sender = new JobSender(job, backlog);
    return QueueScan.after(
            Browse.FROM_THE_START,
            wanted.ends(),
            backlog,
            QueueScan.PAGE_MESSAGES,
            page -> handle(backlog, sender, page))
        .thenRun(() -> job.skipped(SkipReason.GONE, byId && !job.isCancelled() ? left : 0));
  }

  private CompletableFuture<Boolean> handle(Backlog backlog, JobSender sender, Event.Browsed page) {
    Destination forAll = how == TransferMode.REDRIVE ? null : backlog.to(how, to);
    List<Delivery> chosen =
        page.deliveries().list().stream().filter(each -> wanted.includes(backlog, each)).toList();
    // Nothing is counted before this, since a permission that is not yet known has the page read
    // again.
    List<Destination> destinations =
        Undecided.mapAll(chosen, each -> forAll != null ? forAll : backlog.redrive(each.message()));
    job.scanned(page.deliveries().list().size(), page.total());
    left -= chosen.size();
    for (int i = 0; i < chosen.size(); i++) {
      if (destinations.get(i) instanceof Destination.Queues queues) {
        sender.add(queues, chosen.get(i).messageId());
      } else {
        job.skipped(SkipReason.of((Destination.Nowhere) destinations.get(i)), 1);
      }
    }
    return sender.sendAll().thenApply(sent -> left > 0 && !job.isCancelled());
  }
}
