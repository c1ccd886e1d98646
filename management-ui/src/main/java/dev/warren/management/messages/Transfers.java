package dev.warren.management.messages;

import dev.warren.broker.access.Action;
import dev.warren.broker.client.Backlog;
import dev.warren.broker.client.Destination;
import dev.warren.broker.definitions.Fields;
import dev.warren.broker.policy.QueueType;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request.Browse;
import dev.warren.broker.port.Request.Handling;
import dev.warren.broker.topology.Refusals;
import dev.warren.management.http.Answer;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job that redrives, moves, copies or deletes some or all of a queue's messages. */
public final class Transfers {
  private final Handling how;
  private final @Nullable String to;
  private final Selection wanted;
  private final Job job;
  private final boolean byId;

  /** How many selected messages have not been met yet. */
  private long left;

  private Transfers(Request request) {
    Fields given = request.fields();
    String action = given.text("action");
    how =
        Stream.of(Handling.REDRIVE, Handling.MOVE, Handling.COPY, Handling.DELETE)
            .filter(each -> each.name().toLowerCase(Locale.ROOT).equals(action))
            .findAny()
            .orElseThrow(
                () -> HttpError.badRequest("'action' must be redrive, move, copy or delete"));
    if (how != Handling.COPY && request.queue().definition().type() == QueueType.STREAM) {
      throw HttpError.badRequest(
          "a job cannot " + action + " a stream's records; copy or replay them, or erase a key");
    }
    to = how == Handling.MOVE || how == Handling.COPY ? given.text("to") : null;
    if (to != null && request.vhost().queue(to) == null) {
      throw HttpError.badRequest("there is no " + Refusals.queue(request.path("vhost"), to));
    } else if (how != Handling.DELETE
        && !request.caller().may(request.vhost(), Action.WRITE, "amq.default")) {
      throw HttpError.notAuthorised(
          "putting messages into a queue needs write access to 'amq.default'");
    }
    wanted = Selection.of(given);
    left = wanted.size();
    byId = given.has("ids");
    job =
        new Job(action, request.path("vhost"), request.queue().name(), to, request.caller().name());
    request.auditAs(action + " " + request.path("name") + (to == null ? "" : " to " + to));
  }

  public static void declare(Routes routes, Jobs jobs) {
    routes
        .post(
            "/api/queues/:vhost/:name/jobs",
            Rule.MANAGEMENT.inVhost().needs(Action.READ, "name"),
            "queue.job")
        .async(
            request ->
                CompletableFuture.supplyAsync(() -> new Transfers(request), request.web().workers())
                    .thenCompose(transfers -> transfers.start(request, jobs)));
  }

  /** A queue that is down refuses the request, so that no job starts long after it was asked. */
  private CompletableFuture<Answer> start(Request request, Jobs jobs) {
    return request
        .atQueue(session -> CompletableFuture.completedFuture(true))
        .thenApply(
            up ->
                jobs.start(
                    request, job, session -> run(session.queues().backlog(request.path("name")))));
  }

  private CompletableFuture<Void> run(Backlog backlog) {
    Sending sending = new Sending(job, backlog);
    return Walk.after(
            Browse.FROM_THE_START,
            wanted.ends(),
            backlog,
            Walk.PAGE_MESSAGES,
            page -> handle(backlog, sending, page))
        .thenRun(() -> job.skipped(SkipReason.GONE, byId && !job.isCancelled() ? left : 0));
  }

  private CompletableFuture<Boolean> handle(Backlog backlog, Sending sending, Event.Seen page) {
    job.scanned(page.deliveries().list().size(), page.total());
    Destination forAll = how == Handling.REDRIVE ? null : backlog.to(how, to);
    for (Delivery delivery : page.deliveries().list()) {
      if (wanted.includes(backlog, delivery)) {
        left--;
        Destination destination = forAll != null ? forAll : backlog.redrive(delivery.message());
        if (destination instanceof Destination.Queues queues) {
          sending.add(queues, delivery.messageId());
        } else {
          job.skipped(SkipReason.of((Destination.Nowhere) destination), 1);
        }
      }
    }
    return sending.sendAll().thenApply(sent -> left > 0 && !job.isCancelled());
  }
}
