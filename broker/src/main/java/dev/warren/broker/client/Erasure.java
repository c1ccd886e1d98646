package dev.warren.broker.client;

import dev.warren.broker.Nodes;
import dev.warren.broker.insight.Insight;
import dev.warren.broker.insight.Scrubbing;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.shard.Scrubbed;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Sees the erasure of one key through. Shards that keyed records pass through go first, and hand
 * over what is on its way. Then the stream's own removes the records, and every copy of each scrubs
 * its files.
 */
public final class Erasure {
  private static final long POLL_MS = 100;
  private static final long LONGEST_MS = TimeUnit.MINUTES.toMillis(30);

  /**
   * What has been done.
   *
   * @param records how many could still be read
   * @param nodes those that have none of the bytes now
   * @param absent those that could not be reached, and erase when they return
   */
  public record Result(long records, List<String> nodes, List<String> absent) {}

  private final Session session;
  private final Queue queue;
  private final KeyHash key;
  private final Insight insight;
  private final long startMs;

  /** For each shard that has committed it, the erasure's number there. */
  private final Map<String, Long> numbers = new HashMap<>();

  private long records;

  Erasure(Session session, Queue queue, KeyHash key, Insight insight) {
    this.session = session;
    this.queue = queue;
    this.key = key;
    this.insight = insight;
    this.startMs = session.services.clock().millis();
  }

  /** Starts over if the stream has begun to move, which may have carried records past it. */
  CompletableFuture<Result> start() {
    String home = queue.definition().shard();
    numbers.clear();
    return session
        .queues()
        .arrived(queue)
        .thenCompose(done -> insight.scrubbing())
        .thenComposeAsync(reports -> eraseElsewhere(reports, home), session.inTurn)
        .thenCompose(done -> eraseAt(home))
        .thenCompose(done -> queue.definition().shard().equals(home) ? awaitScrubbing() : start());
  }

  private CompletableFuture<Void> eraseAt(String shard) {
    return session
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
    look(result);
    return result;
  }

  private void look(CompletableFuture<Result> result) {
    var unused =
        insight
            .scrubbing()
            .thenApplyAsync(this::outcome, session.inTurn)
            .whenComplete(
                (outcome, failure) -> {
                  if (failure != null) {
                    result.completeExceptionally(failure);
                  } else if (outcome.isPresent()) {
                    result.complete(outcome.get());
                  } else {
                    var unusedTimer =
                        session.loop.schedule(() -> look(result), POLL_MS, TimeUnit.MILLISECONDS);
                  }
                });
  }

  private CompletableFuture<Void> eraseElsewhere(List<Scrubbing> reports, String home) {
    return Session.all(
        reports.stream()
            .flatMap(report -> report.shards().stream())
            .filter(copy -> copy.tagged() && !copy.shard().equals(home))
            .map(Scrubbed::shard)
            .distinct()
            .map(this::eraseAt)
            .toList());
  }

  private Optional<Result> outcome(List<Scrubbing> reports) {
    Nodes nodes = session.services.backbone().nodes();
    List<String> clean =
        reports.stream().filter(this::isClean).map(Scrubbing::node).sorted().toList();
    List<String> busy = new ArrayList<>();
    List<String> absent = new ArrayList<>();
    for (Nodes.Status node : nodes.all()) {
      if (!clean.contains(node.name())) {
        (node.running() ? busy : absent).add(node.name());
      }
    }
    if (!busy.isEmpty() && session.services.clock().millis() - startMs > LONGEST_MS) {
      throw new AmqpException(
          ReplyCode.RESOURCE_ERROR,
          "the records can no longer be read, but "
              + String.join(", ", busy)
              + " has not yet rid its files of them; see whether its disk is full, and erase again");
    }
    return busy.isEmpty() ? Optional.of(new Result(records, clean, absent)) : Optional.empty();
  }

  /** A node that is starting has files that it does not report on yet. */
  private boolean isClean(Scrubbing report) {
    Nodes nodes = session.services.backbone().nodes();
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
