package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * The hidden queue in which a standby gathers a queue's messages until it has caught up. The queue
 * itself keeps its old state meanwhile, and then adopts them with one command that copies nothing.
 */
public final class Staging {
  private Staging() {}

  /** Returns the id of a queue's staging queue, and the other way round. */
  public static long counterpartOf(long id) {
    return id ^ (1L << 62);
  }

  /** Drops what has been staged for a queue, if anything. */
  public static void discard(ShardState state, Commands commands, long queueId) {
    if (of(state, queueId) != null) {
      commands.deleteQueue(counterpartOf(queueId));
    }
  }

  static @Nullable QueueState of(ShardState state, long queueId) {
    return state.has(counterpartOf(queueId)) ? state.queue(counterpartOf(queueId)) : null;
  }

  /** Applies one of the commands that only following needs, and returns where it ends. */
  static int apply(ShardState state, ByteBuf bytes, byte op, int at) {
    ByteBuf in = bytes.slice(at, bytes.capacity() - at);
    QueueState queue = state.queue(in.readLong());
    switch (op) {
      case Opcode.ORIGIN -> queue.origin = Origin.read(in.readSlice(in.readInt()));
      case Opcode.ADOPT -> adopt(state, queue, in.readLong(), in.readBoolean(), in.readBoolean());
      case Opcode.ADVANCE -> {
        long id = in.readLong();
        queue.subqueue(MessageId.priority(id)).skipTo(MessageId.sequence(id));
      }
      default -> queue.stream().retainExactlyFrom(in.readLong(), state::remove);
    }
    return at + in.readerIndex();
  }

  private static void adopt(
      ShardState state, QueueState queue, long replacedId, boolean replace, boolean isStream) {
    if (replace) {
      queue.discardKeys();
      if (replacedId == 0) {
        queue.forEach(state::remove);
      } else {
        queue.releaseAll();
        state.queue(replacedId).takePagesOf(queue);
        state.queue(replacedId).stopTimers();
      }
      queue.startOver();
    }
    QueueState staged = state.detach(counterpartOf(queue.id));
    queue.takePagesOf(staged);
    if (isStream) {
      queue.stream().takeKeysOf(staged.stream());
    }
  }
}
