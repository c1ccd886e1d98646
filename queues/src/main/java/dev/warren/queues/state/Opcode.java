package dev.warren.queues.state;

import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;

/**
 * The first byte of each command in a shard's journal, with the fields that follow it. These are
 * stored, so never reuse one.
 */
final class Opcode {
  /** A block: the next part of a large body. */
  static final byte CHUNK = 1;

  /** A block: the message that later ENQUEUEs refer to. It owns the chunks before it. */
  static final byte MESSAGE = 2;

  /** Queue id, priority, flags, and a deadline if flagged. */
  static final byte ENQUEUE = 3;

  /** Queue id, first message id, count. */
  static final byte REMOVE = 4;

  /** Queue id, message id, failures, end of backoff. */
  static final byte FAILED = 5;

  /** Queue id, priority, sequence. */
  static final byte DELIVERED_MARK = 6;

  /** Queue id. */
  static final byte DELETE_QUEUE = 7;

  /** No fields. */
  static final byte DROP_TRANSIENT = 8;

  /** Sender, its next number, the number below which it has seen its refusals. */
  static final byte SENDER_ADVANCED = 9;

  /** Sender, number. */
  static final byte SENDER_REFUSED = 10;

  /** The id under which this shard numbers what it sends. */
  static final byte IDENTITY = 11;

  /** Queue id, link, sender, message id, number. */
  static final byte CLAIM = 12;

  /** Queue id, link. */
  static final byte UNCLAIM = 13;

  /** Queue id, time, whether it has a key, and that key. As ENQUEUE, for a stream. */
  static final byte APPEND = 14;

  /** Queue id, the offset that the stream's next record gets. */
  static final byte SKIP = 15;

  /** Queue id, the first offset within the stream's retention. */
  static final byte RETAIN = 16;

  /**
   * No longer written. Queue id, whether it is set, a consumer offset of version 1, a consumer's
   * name.
   */
  static final byte CONSUMER_OFFSET_VERSION_1 = 17;

  /** No fields. It says that tagged blocks follow. */
  static final byte TAGGED = 18;

  /** The high part of a key's hash. Each replica must scrub the blocks that have its tag. */
  static final byte ERASE = 19;

  /** Queue id, time, whether a new generation begins, a message id's hash. */
  static final byte REMEMBER = 20;

  /** Queue id, the time before which its message ids can go. */
  static final byte FORGET = 21;

  /** Queue id, the size of the rest, a consumer's name, and its offset unless it is forgotten. */
  static final byte CONSUMER_OFFSET = 22;

  /** The number below which the sender has its answers, sender, number, a size, an answer. */
  static final byte ANSWER = 23;

  /** Queue id, link, message id. */
  static final byte UNCLAIM_MESSAGE = 24;

  /** Queue id, message id. The message last stored takes the place of that one. */
  static final byte REPLACE = 25;

  /** Queue id, the size of the rest, an {@link Origin}. */
  static final byte ORIGIN = 40;

  /**
   * Queue id, the id of the {@link ReplacedCopy} that takes its messages or zero, whether its
   * staged messages replace those, whether it is a stream.
   */
  static final byte ADOPT = 41;

  /** Queue id, the id that its next message of that priority gets. */
  static final byte ADVANCE = 42;

  /** As RETAIN, but the boundary moves there even if the records before it never arrived. */
  static final byte RETAIN_EXACTLY = 43;

  /** The size of the rest, and a command of {@link TrailState}. */
  static final byte TRAIL = 32;

  /** A size, whether the sweep has finished, and a sweep with what it has found since the last. */
  static final byte SWEPT = 30;

  /** Queue id. A stream finds each key's newest record anew. */
  static final byte REINDEX = 31;

  static final int PERSISTENT_FLAG = 1;
  static final int DEADLINE_FLAG = 2;

  private Opcode() {}

  /** Where the command at this index ends, or -1 if it is none or does not end by {@code limit}. */
  static int end(ByteBuf in, int start, int limit) {
    int at = start + 1;
    int size =
        switch (in.getByte(start)) {
          case CHUNK, MESSAGE -> Blocks.fits(in, at, limit) ? Blocks.size(in, at) : -1;
          case DROP_TRANSIENT, TAGGED -> 0;
          case SWEPT -> at + 4 > limit || in.getInt(at) < 0 ? -1 : 4 + in.getInt(at);
          case DELETE_QUEUE, REINDEX, IDENTITY, ERASE -> 8;
          case SENDER_REFUSED, UNCLAIM, SKIP, RETAIN, FORGET, ADVANCE, RETAIN_EXACTLY, REPLACE ->
              16;
          case DELIVERED_MARK -> 17;
          case ADOPT -> 18;
          case REMOVE -> 20;
          case SENDER_ADVANCED, UNCLAIM_MESSAGE -> 24;
          case REMEMBER -> 17 + KeyHash.BYTES;
          case FAILED -> 32;
          case CLAIM -> 40;
          case ENQUEUE -> (peek(in, at + 9, limit) & DEADLINE_FLAG) == 0 ? 10 : 18;
          case APPEND -> peek(in, at + 16, limit) == 0 ? 17 : 17 + KeyHash.BYTES;
          case CONSUMER_OFFSET_VERSION_1 ->
              10
                  + ConsumerOffset.VERSION_1_BYTES
                  + peek(in, at + 9 + ConsumerOffset.VERSION_1_BYTES, limit);
          case CONSUMER_OFFSET, ORIGIN ->
              at + 12 > limit || in.getInt(at + 8) < 0 ? -1 : 12 + in.getInt(at + 8);
          case TRAIL -> at + 4 > limit || in.getInt(at) < 0 ? -1 : 4 + in.getInt(at);
          case ANSWER -> at + 28 > limit || in.getInt(at + 24) < 0 ? -1 : 28 + in.getInt(at + 24);
          default -> -1;
        };
    return size < 0 || size > limit - at ? -1 : at + size;
  }

  private static int peek(ByteBuf in, int at, int limit) {
    return at < limit ? in.getUnsignedByte(at) : 0;
  }
}
