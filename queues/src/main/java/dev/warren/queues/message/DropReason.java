package dev.warren.queues.message;

import java.util.Locale;

/** Why a message left a queue unconsumed, or never entered one. */
public enum DropReason {
  UNROUTABLE,
  EXPIRED,
  MAXLEN,
  REJECTED,
  DELIVERY_LIMIT,
  TOO_LARGE,
  PURGED,
  QUEUE_DELETED,
  /** Its queue has seen its message id within the de-duplication window. */
  DUPLICATE,
  /** Its shard has no memory for another key or message id. */
  TOO_MANY_KEYS,
  ERASED,
  /** It was beyond its stream's age or size. */
  RETENTION,
  /** It was an event, a log line or a trace that the node had no room for. */
  OVERLOAD;

  /** Returns the name used in the {@code x-death} header. */
  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
