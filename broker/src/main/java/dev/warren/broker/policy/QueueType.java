package dev.warren.broker.policy;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A queue's {@code x-queue-type}. */
public enum QueueType {
  CLASSIC,
  QUORUM,
  STREAM;

  public static @Nullable QueueType named(String wireName) {
    return Arrays.stream(values())
        .filter(t -> t.wireName().equals(wireName))
        .findAny()
        .orElse(null);
  }

  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
