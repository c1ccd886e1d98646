package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.SiteRole;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.List;

/**
 * What a primary and its standby send each other. Either may have dialled. They go by their Java
 * names, so renaming one, or changing a feed's batches, needs a new {@link #VERSION}.
 */
sealed interface SiteMessage {
  int VERSION = 1;

  /** A call's number, which its answer repeats. It is zero for what needs no answer. */
  record Envelope(long call, boolean isAnswer, SiteMessage message) {}

  /** Each site repeats this every second, and whenever its role changes. */
  record Hello(int version, SiteRole role) implements SiteMessage {}

  record Report(Progress progress) implements SiteMessage {}

  /**
   * Answered by {@link Described}, which must be complete if this is the first question, or by
   * {@link SetBack}.
   *
   * @param mark the last that the standby has seen
   */
  record Describe(boolean first, long mark) implements SiteMessage {}

  /** The primary has forgotten a topology that it has described. */
  record SetBack() implements SiteMessage {}

  /**
   * How the changes that build the topology differ from those of the last answer, or else all of
   * them.
   */
  record Described(
      long atMs,
      long mark,
      boolean complete,
      List<Change> added,
      List<Change> removed,
      List<Removed> erased)
      implements SiteMessage {}

  /** So many of the primary's nodes have removed a running erasure's messages from their queues. */
  record Removed(long erasureId, long nodes) {}

  /** Answered by {@link ShardAnswer}. */
  record AskShard(String shard, Request.ForStandby request) implements SiteMessage {}

  record ShardAnswer(Event.Answer answer) implements SiteMessage {}

  /** Asks the standby to begin a switchover, and is answered once that has ended. */
  record TakeOver() implements SiteMessage {}

  /** Answered once the primary has no clients. */
  record Pause() implements SiteMessage {}

  record Resume() implements SiteMessage {}

  /** Makes the paused primary a standby. */
  record StepDown() implements SiteMessage {}

  record Done() implements SiteMessage {}

  record Failed(String reason) implements SiteMessage {}
}
