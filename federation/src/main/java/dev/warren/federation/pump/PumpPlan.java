package dev.warren.federation.pump;

import dev.warren.codec.FieldTable;
import dev.warren.federation.definition.AckMode;
import dev.warren.federation.definition.ShovelSpec;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.queues.state.ErasedKeys;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pump's settings: which queue it reads, and what it does with each message. By default it holds
 * a message that cannot be routed.
 */
public final class PumpPlan {
  /** Says why a message must not be sent for now, or returns null. */
  @FunctionalInterface
  public interface HoldCheck {
    @Nullable String reasonToHold(LinkMessage message);
  }

  final String name;
  final String queue;
  Transform transform = message -> true;
  String consumerTag = "link";
  FieldTable consumerArguments = FieldTable.EMPTY;
  int window = ShovelSpec.DEFAULT_PREFETCH;
  AckMode ackMode = AckMode.ON_CONFIRM;
  String onlyQueue = "";
  long limit = Long.MAX_VALUE;
  boolean dropsUnroutable;
  boolean mayBeStream;
  int getsAtOnce;
  boolean numbersItself;
  long streamSender;
  boolean skipsRepeats;
  int largestWindow;
  boolean byPriority;
  boolean followsInterruption;
  @Nullable Parking parking;
  @Nullable Supplier<CompletableFuture<?>> checkpoint;
  private ErasedKeys erased = new ErasedKeys();
  private String erasedIn = "";
  HoldCheck holdCheck = message -> null;
  Supplier<CompletableFuture<?>> beforeRetry = () -> CompletableFuture.completedFuture(null);

  /**
   * A plan to empty a queue.
   *
   * @param name tells this pump from all others that read the queue, and outlasts restarts
   */
  public PumpPlan(String name, String queue) {
    this.name = name;
    this.queue = queue;
  }

  public PumpPlan transform(Transform each) {
    transform = each;
    return this;
  }

  /** Has it skip the messages that are erased from this virtual host while it holds them. */
  public PumpPlan skipErased(ErasedKeys keys, String vhost) {
    erased = keys;
    erasedIn = vhost;
    return this;
  }

  /** Returns the time at which a message that is taken now counts as published. */
  long takenMs() {
    return erased.publishTime(System.currentTimeMillis());
  }

  boolean isErased(HeldMessage held) {
    return held.message.isErased(erased, erasedIn, held.takenMs);
  }

  public PumpPlan consumerTag(String tag) {
    consumerTag = tag;
    return this;
  }

  public PumpPlan consumerArguments(FieldTable arguments) {
    consumerArguments = arguments;
    return this;
  }

  /** How many messages may be under way. */
  public PumpPlan window(int messages) {
    window = Math.min(messages, 0xFFFF);
    return this;
  }

  public PumpPlan ackMode(AckMode mode) {
    ackMode = mode;
    return this;
  }

  /** Promises that every message goes to this queue and to no other. */
  public PumpPlan onlyQueue(String destination) {
    onlyQueue = destination;
    return this;
  }

  /**
   * Ends the pump once its progress has counted this many messages.
   *
   * @param save stores the count. Messages are acknowledged only after that, so none is uncounted
   */
  public PumpPlan limit(long messages, Supplier<CompletableFuture<?>> save) {
    limit = messages;
    checkpoint = save;
    return this;
  }

  /** Says that the queue may be a stream, since the link has not declared it itself. */
  public PumpPlan mayBeStream() {
    mayBeStream = true;
    return this;
  }

  /**
   * Numbers the messages itself if the source does not, for a destination that is a Warren. That
   * keeps their order through a refusal, and takes a stream's records exactly once.
   *
   * @param senderOfStream stands for the stream's offsets, and outlasts restarts
   */
  public PumpPlan numberItself(long senderOfStream) {
    numbersItself = true;
    streamSender = senderOfStream;
    return this;
  }

  /**
   * Skips what a source that does not number its messages delivers a second time, and counts what
   * may be such a repeat.
   *
   * @param hasPriorities whether the queue has
   * @param interrupted whether the link's last pump, perhaps on another node, did not end in order
   * @param anyWindow the largest window that a pump of the link may have
   */
  public PumpPlan skipRepeats(boolean hasPriorities, boolean interrupted, int anyWindow) {
    largestWindow = anyWindow;
    skipsRepeats = true;
    byPriority = hasPriorities;
    followsInterruption = interrupted;
    return this;
  }

  /** Fetches from another broker with {@code basic.get}, and not as a consumer. */
  public PumpPlan poll(int atOnce) {
    getsAtOnce = atOnce;
    return this;
  }

  boolean polls() {
    return getsAtOnce > 0;
  }

  /** Holds a message for as long as this function gives a reason not to send it. */
  public PumpPlan holdCheck(HoldCheck reason) {
    holdCheck = reason;
    return this;
  }

  /** Counts what reaches no queue as skipped. */
  public PumpPlan dropUnroutable() {
    dropsUnroutable = true;
    return this;
  }

  /** Parks what reaches no queue, and what the destination refuses for what it is. */
  public PumpPlan park(Parking parkedQueue) {
    parking = parkedQueue;
    return this;
  }

  /** Runs before a held message is sent again, such as to declare its queue anew. */
  public PumpPlan beforeRetry(Supplier<CompletableFuture<?>> action) {
    beforeRetry = action;
    return this;
  }
}
