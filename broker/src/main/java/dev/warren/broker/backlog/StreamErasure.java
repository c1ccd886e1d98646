package dev.warren.broker.backlog;

import dev.warren.broker.declaring.Queues;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.report.ScrubReport;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.KeyHash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Coordinates the erasure of one key from a stream. The shards that keyed records pass through go
 * first, and deliver what is still on its way. Then the stream's shard removes the records, and
 * every replica of each scrubs its files.
 */
public final class StreamErasure {
  private static final long POLL_MS = 100;
  private static final long TIMEOUT_MS = TimeUnit.MINUTES.toMillis(30);

  /**
   * The outcome of an erasure.
   *
   * @param records how many could still be read
   * @param nodes those that have none of the bytes now
   * @param absent those that could not be reached, and erase when they return
   */
  public record Result(long records, List<String> nodes, List<String> absent) {}

  private final SessionContext session;
  private final Queues queues;
  private final Queue queue;
  private final KeyHash key;
  private final Supplier<CompletableFuture<List<ScrubReport>>> progress;
  private final long startMs;

  /** For each shard that has committed it, the erasure's number there. */
  private final Map<String, Long> numbers = new HashMap<>();

  private long records;

  StreamErasure(
      SessionContext session,
      Queues queues,
      Queue queue,
      KeyHash key,
      Supplier<CompletableFuture<List<ScrubReport>>> progress) {
    this.session = session;
    this.queues = queues;
    this.queue = queue;
    this.key = key;
    this.progress = progress;
    this.startMs = session.services.clock().millis();
  }

  /** Starts over if the stream has begun to move, which may have carried records past it. */
  CompletableFuture<Result> start() {
    String home = queue.definition().shard();
    numbers.clear();
    return queues
        .arrived(queue)
        .thenCompose(done -> progress.get())
        .thenComposeAsync(reports -> eraseElsewhere(reports, home), session.executor)
        .thenCompose(done -> eraseAt(home))
        .thenCompose(done -> queue.definition().shard().equals(home) ? awaitScrubbing() : start());
  }

  private CompletableFuture<Void> eraseAt(String shard) {
    return session
        .shards
        .link(shard)
        .ask(ticket -> new Request.Erase(ticket, queue.id(), key))
        .thenAccept(
            answer -> {
              Event.Erased erased = (Event.Erased) Queues.accepted(answer, queue.definition());
              records += erased.records();
              numbers.put(shard, erased.number());
            });
  }

  private CompletableFuture<Result> awaitScrubbing() {
    CompletableFuture<Result> result = new CompletableFuture<>();
    poll(result);
    return result;
  }

  private void poll(CompletableFuture<Result> result) {
    Futures.whenDone(
        progress.get().thenApplyAsync(this::outcome, session.executor),
        (outcome, failure) -> {
          if (failure != null) {
            result.completeExceptionally(failure);
          } else if (outcome.isPresent()) {
            result.complete(outcome.get());
          } else {
            Futures.after(session.loop, POLL_MS, () -> poll(result));
          }
        });
  }

  private CompletableFuture<Void> eraseElsewhere(List<ScrubReport> reports, String home) {
    return Futures.all(
        reports.stream()
            .flatMap(report -> report.shards().stream())
            .filter(copy -> copy.tagged() && !copy.shard().equals(home))
            .map(ScrubProgress::shard)
            .distinct()
            .map(this::eraseAt)
            .toList());
  }

  private Optional<Result> outcome(List<ScrubReport> reports) {
    Nodes nodes = session.services.runtime().nodes();
    List<String> clean =
        reports.stream().filter(this::isClean).map(ScrubReport::node).sorted().toList();
    List<String> busy = new ArrayList<>();
    List<String> absent = new ArrayList<>();
    for (Nodes.Status node : nodes.all()) {
      if (!clean.contains(node.name())) {
        (node.running() ? busy : absent).add(node.name());
      }
    }
    if (!busy.isEmpty() && session.services.clock().millis() - startMs > TIMEOUT_MS) {
      throw new AmqpException(
          ReplyCode.RESOURCE_ERROR,
          "the records can no longer be read, but "
              + String.join(", ", busy)
              + " has not yet rid its files of them; see whether its disk is full, and erase again");
    }
    return busy.isEmpty() ? Optional.of(new Result(records, clean, absent)) : Optional.empty();
  }

  /**
   * Whether a node has scrubbed every shard that it holds. One that is starting may not report on
   * all of them yet.
   */
  private boolean isClean(ScrubReport report) {
    Nodes nodes = session.services.runtime().nodes();
    return numbers.entrySet().stream()
        .filter(shard -> nodes.holders(shard.getKey()).contains(report.node()))
        .allMatch(
            shard ->
                report.shards().stream()
                    .anyMatch(
                        copy ->
                            copy.shard().equals(shard.getKey())
                                && copy.upTo() >= shard.getValue()));
  }
}
