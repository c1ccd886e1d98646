package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.terminal.Terminal;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Follows the links at work, and prints their progress and who is still at the old broker. */
final class Watch {
  private static final Duration POLL = Duration.ofMillis(500);

  /** The old broker's lists can be dear, so reading them gets at most this share of the time. */
  private static final int LOOK_SHARE = 10;

  private static final Duration PRINT = Duration.ofSeconds(2);

  /** A link counts its source every second, so after this long its count has seen all that came. */
  private static final Duration QUIET = Duration.ofMillis(1_500);

  /**
   * A stream's count may include entries that no consumer gets, so a longer silence ends it too.
   */
  private static final Duration QUIET_STREAM = Duration.ofSeconds(10);

  private record Seen(long moved, Instant since) {}

  List<Move> moves = List.of();
  List<String> clients = List.of();

  private final OldBroker old;
  private final Api warren;
  private final Map<Name, Seen> seen = new HashMap<>();
  private Map<Name, OldQueue> there = Map.of();
  private Instant nextLook = Instant.MIN;
  private Instant printedAt = Instant.MIN;
  private String printed = "";

  Watch(OldBroker old, Api warren) {
    this.old = old;
    this.warren = warren;
  }

  /** Waits until each queue has moved what it had at first, or is exempt. */
  List<Move> awaitBacklogs(Predicate<Move> exempt) throws InterruptedException {
    Map<Name, Long> goals = new HashMap<>();
    return await(
        move ->
            move.isRunning()
                && (exempt.test(move)
                    || isEmpty(move)
                    || move.moved()
                        >= goals.computeIfAbsent(
                            move.name(), first -> move.moved() + Math.max(1, move.left()))),
        () -> true);
  }

  /** Waits until the old broker has no clients, however long that takes, and nothing moves. */
  void awaitLastClient() throws InterruptedException {
    do {
      await(move -> move.isWaiting() || isEmpty(move), () -> clients.isEmpty());
    } while (!clients.isEmpty());
  }

  /** Waits until each queue is empty at the old broker. */
  List<Move> awaitEmpty() throws InterruptedException {
    seen.clear();
    nextLook = Instant.MIN;
    return await(move -> isEmpty(move) && isEmptyThere(move), () -> true);
  }

  /** Returns whether the old broker has lost the links' connections within the API's timeout. */
  boolean awaitLinksGone() throws InterruptedException {
    for (Instant began = Instant.now(); old.hasMigrationLinks(); Thread.sleep(POLL.toMillis())) {
      if (isOlder(began, warren.timeout())) {
        return false;
      }
    }
    return true;
  }

  private boolean isEmpty(Move move) {
    Instant since = Objects.requireNonNull(seen.get(move.name())).since;
    return move.isRunning()
        && move.backlog() == 0
        && isOlder(since, move.left() == 0 ? QUIET : QUIET_STREAM);
  }

  /** The old broker's own count also has what its consumers hold, which a link cannot see. */
  private boolean isEmptyThere(Move move) {
    OldQueue queue = there.get(move.name());
    return queue == null || (!move.waitsFor("gone") && (queue.isStream() || queue.messages() == 0));
  }

  /** Returns the queues that are not done once none of them has moved for the API's timeout. */
  private List<Move> await(Predicate<Move> done, BooleanSupplier mayEnd)
      throws InterruptedException {
    Instant began = Instant.now();
    while (true) {
      refresh();
      List<Move> open = moves.stream().filter(done.negate()).toList();
      boolean stuck =
          isOlder(began, warren.timeout())
              && open.stream()
                  .allMatch(
                      move ->
                          isOlder(
                              Objects.requireNonNull(seen.get(move.name())).since,
                              warren.timeout()));
      if (stuck || (open.isEmpty() && mayEnd.getAsBoolean())) {
        return open;
      }
      printProgress();
      Thread.sleep(POLL.toMillis());
    }
  }

  private void refresh() {
    if (Instant.now().isAfter(nextLook)) {
      lookThere();
    }
    moves =
        links(warren, old).stream()
            .map(
                link ->
                    new Move(
                        link,
                        Optional.ofNullable(there.get(Name.of(link)))
                            .filter(OldQueue::isStream)
                            .map(OldQueue::messages)
                            .orElse(0L)))
            .toList();
    for (Move move : moves) {
      seen.merge(
          move.name(),
          new Seen(move.moved(), Instant.now()),
          (before, now) -> before.moved == now.moved ? before : now);
    }
  }

  /** The links retry by themselves, so an old broker that is away for a while ends nothing. */
  private void lookThere() {
    Instant began = Instant.now();
    try {
      there = old.queues().stream().collect(Collectors.toMap(OldQueue::name, queue -> queue));
      clients = OldBroker.describe(old.clients());
    } catch (CommandFailure e) {
      if (e.kind() != CommandFailure.Kind.UNREACHABLE || there.isEmpty()) {
        throw e;
      }
      Terminal.note(e.getMessage());
      nextLook = Instant.now().plus(QUIET_STREAM);
      return;
    }
    nextLook =
        began.plus(Duration.between(began, Instant.now()).multipliedBy(LOOK_SHARE)).plus(POLL);
  }

  /** Returns the migration's links in the chosen vhosts. */
  static List<JsonNode> links(Api warren, OldBroker old) {
    return links(warren).filter(link -> old.vhosts.contains(Name.of(link).vhost())).toList();
  }

  static Stream<JsonNode> links(Api warren) {
    return warren
        .find(ApiPath.of("migration"))
        .orElseThrow(
            () ->
                new CommandFailure(
                    CommandFailure.Kind.REFUSED,
                    "the broker to move to is no Warren of this version. --url chooses it"))
        .valueStream();
  }

  private void printProgress() {
    List<Move> troubled =
        moves.stream()
            .filter(move -> !move.isRunning() && move.link().hasNonNull("error"))
            .toList();
    long waiting =
        moves.stream().filter(move -> move.isWaiting() && !move.waitsFor("gone")).count();
    String line =
        "%d moved, %d left, %.0f a second.%s%s%s"
            .formatted(
                moves.stream().mapToLong(Move::moved).sum(),
                moves.stream().mapToLong(Move::left).sum(),
                moves.stream().mapToDouble(move -> move.link().path("rate").asDouble()).sum(),
                waiting == 0 ? "" : " Waiting for consumers: " + Name.count(waiting, "queue") + ".",
                clients.isEmpty() ? "" : " Still at RabbitMQ: " + Name.some(clients) + ".",
                troubled.isEmpty() ? "" : " Held up: " + Name.some(troubled));
    if (moves.stream().anyMatch(move -> !move.link().path("state").asText().equals("starting"))
        && !line.equals(printed)
        && isOlder(printedAt, PRINT)) {
      Terminal.note(line);
      printed = line;
      printedAt = Instant.now();
    }
  }

  private static boolean isOlder(Instant time, Duration age) {
    return time.isBefore(Instant.now().minus(age));
  }
}
