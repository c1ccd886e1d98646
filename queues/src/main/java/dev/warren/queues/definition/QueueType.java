package dev.warren.queues.definition;

import dev.warren.codec.record.Tag;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A queue's {@code x-queue-type}. */
public enum QueueType {
  @Tag("CLASSIC")
  CLASSIC,
  @Tag("QUORUM")
  QUORUM,
  @Tag("STREAM")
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
