package dev.warren.management.messages;

import dev.warren.broker.backlog.StreamHandle;
import dev.warren.broker.client.Session;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Refusals;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.ReplayFilter;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A job that copies part of a stream into one queue, up to where the stream ended at first. */
final class ReplayJob {
  /** Above any offset or time. */
  static final long MAX_POSITION = 1L << 53;

  private static final long BUSY_RETRY_MS = 20;
  private static final long REFUSED_RETRY_MS = 500;

  /** The fields that choose records. */
  private static final List<String> CHOICES =
      List.of("from_offset", "to_offset", "from_time", "to_time", "routing_key", "key", "snapshot");

  private static final Set<String> KEYS =
      Stream.concat(Stream.of("to"), CHOICES.stream()).collect(Collectors.toUnmodifiableSet());

  private final Request request;
  private final Fields given;
  private final String to;
  private final Job job;
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private long first;
  private long until;

  private ReplayJob(Request request) {
    this.request = request;
    given = request.fields();
    given.checkKeys(KEYS);
    to = given.text("to");
    if (request.vhost().queue(to) == null) {
      throw HttpError.badRequest(
          "there is no " + QueueDefinition.describe(request.path("vhost"), to));
    }
    job = new Job("replay", request.queue().definition(), to, request.caller().principal().id());
    request.auditAs(request.path("name") + " to " + to + describeChoice());
  }

  /** Such as {@code , from_offset 7, routing_key hr}. */
  private String describeChoice() {
    return CHOICES.stream()
        .filter(field -> field.equals("snapshot") ? given.flag(field, false) : given.has(field))
        .map(field -> ", " + describe(field, given.required(field).asText()))
        .collect(Collectors.joining());
  }

  private static String describe(String field, String value) {
    return field.equals("key") ? StreamRoutes.audited(value) : field + " " + value;
  }

  /**
   * Starts the job. An empty replay goes first, so that whatever would refuse the job refuses the
   * request.
   */
  static CompletableFuture<Response> start(Request request, Jobs jobs) {
    ReplayJob replay = new ReplayJob(request);
    return StreamRoutes.with(
            request,
            stream ->
                stream
                    .replay(0, 0, replay.selection(stream), replay.to)
                    .thenCompose(allowed -> replay.findRange(stream)))
        .thenApply(found -> jobs.start(request, replay.job, replay::run));
  }

  /** Milliseconds since 1970, or ISO 8601 with a zone. */
  static long timeMs(Fields given, String key, long fallback) {
    if (!given.has(key) || !given.required(key).isTextual()) {
      return given.count(key, fallback, MAX_POSITION);
    }
    try {
      return OffsetDateTime.parse(given.text(key)).toInstant().toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      throw Fields.mustBe(key, "milliseconds since 1970, or a time such as 2026-01-31T09:00:00Z");
    }
  }

  private ReplayFilter selection(StreamHandle stream) {
    return stream.select(
        given.has("routing_key") ? given.text("routing_key") : null,
        given.has("key") ? given.text("key") : null,
        given.flag("snapshot", false));
  }

  private CompletableFuture<Event.Stream> findRange(StreamHandle stream) {
    long fromOffset = given.count("from_offset", 0, MAX_POSITION);
    long toOffset = given.count("to_offset", MAX_POSITION, MAX_POSITION);
    long fromMs = timeMs(given, "from_time", 0);
    long toMs = timeMs(given, "to_time", MAX_POSITION);
    if (fromOffset > toOffset || fromMs > toMs) {
      throw HttpError.badRequest("the range ends before it begins");
    }
    return stream
        .inspect(List.of(fromMs, toMs + 1))
        .thenApply(
            state -> {
              first = Math.max(fromOffset, state.sought().get(0));
              until = Math.max(first, Math.min(toOffset + 1, state.sought().get(1)));
              job.scanned(0, until - first);
              return state;
            });
  }

  private CompletableFuture<Void> run(Session session) {
    StreamHandle stream = session.stream(request.path("name"));
    step(session, stream, first);
    return done;
  }

  private void step(Session session, StreamHandle stream, long from) {
    if (from >= until || job.isCancelled()) {
      done.complete(null);
      return;
    }
    Futures.onFailure(
        CompletableFuture.completedFuture(stream)
            .thenCompose(same -> stream.replay(from, until, selection(stream), to))
            .thenAccept(
                part -> {
                  job.scanned(part.next() - from, until - first);
                  job.done(part.copied());
                  Futures.after(
                      request.runtime().loop(),
                      pauseMs(part),
                      () -> step(session, stream, part.next()));
                }),
        done::completeExceptionally);
    session.flush();
  }

  /** Returns the pause before the next step. A full queue holds the job up, and loses nothing. */
  private long pauseMs(Event.Replayed part) {
    // A queue that has just been filled may have been emptied as fast.
    Event.Obstacle obstacle =
        part.obstacle() == Event.Obstacle.FULL && part.copied() > 0 ? null : part.obstacle();
    job.waitingFor(obstacle == Event.Obstacle.FULL ? "room in queue '" + to + "'" : null);
    return obstacle == null
        ? 0
        : switch (obstacle) {
          case BUSY -> BUSY_RETRY_MS;
          case FULL -> REFUSED_RETRY_MS;
          case TOO_LARGE ->
              throw Refusals.precondition("a record is larger than queue '" + to + "' allows");
          case TARGET_GONE -> throw Refusals.noQueue(request.path("vhost"), to);
        };
  }
}
