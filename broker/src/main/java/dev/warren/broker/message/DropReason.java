package dev.warren.broker.message;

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
  QUEUE_DELETED;

  /** As in the {@code x-death} header. */
  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
