package dev.warren.queues.definition;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A queue's {@code x-overflow} mode, which says what it does with a new message when it is full.
 */
public enum Overflow {
  DROP_HEAD,
  REJECT_PUBLISH,
  REJECT_PUBLISH_DLX;

  public static @Nullable Overflow named(@Nullable String wireName) {
    return Arrays.stream(values())
        .filter(mode -> mode.wireName().equals(wireName))
        .findAny()
        .orElse(null);
  }

  String wireName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
