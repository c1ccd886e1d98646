package dev.warren.queues.state;

/**
 * The parts of a batch that a {@link FeedSource} writes and a {@link FeedTarget} reads. A batch
 * begins with whether it is <em>whole</em>: whether its queues, after it, are as the primary's
 * were.
 */
final class FeedOp {
  /**
   * Queue id, history, version, erasures, whether a fresh copy begins. Precedes all else of a
   * queue.
   */
  static final byte QUEUE = 1;

  /** Its index, and a block: part of a large body, which may span batches. */
  static final byte CHUNK = 2;

  /** A block. */
  static final byte MESSAGE = 3;

  /** Queue id, message id, and the last three fields of its index entry. It is the last message. */
  static final byte ENTRY = 4;

  /** Queue id. The parts that follow are about that queue. */
  static final byte SELECT = 5;

  /** History, version, erasures, a count, and as many ends with their delivered marks. */
  static final byte WHOLE = 6;

  /** The first id and the end of a range in which no message is left. */
  static final byte GONE = 7;

  /** The first id, a count, and a bit for each message that is gone. */
  static final byte HOLES = 8;

  /** Message id, failures, end of backoff. */
  static final byte FAILED = 9;

  /** A count, and as many claims with their links. */
  static final byte CLAIMS = 10;

  /**
   * Whether an older record may be a key's newest again, the first offset within retention, a
   * count, and as many consumer offsets with their names.
   */
  static final byte STREAM = 11;

  /** A count, and as many times, generation flags and hashes of message ids. */
  static final byte IDS = 12;

  /** A sender and its next number. */
  static final byte SENDER = 13;

  /** The shard's erasures, a count, and the keys of as many of the latest. */
  static final byte ERASURES = 14;

  static final int ID_BYTES = Long.BYTES + 1 + KeyHash.BYTES;

  /** The selected queue has passed messages on, so its removals from here on must wait. */
  static final byte PASSING = 15;

  /** Queue id, message id. The last message takes the place of that one. */
  static final byte REPLACE = 17;

  private FeedOp() {}
}
