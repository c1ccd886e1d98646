package dev.warren.example;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Ends the story when something is not as told. */
final class Checks {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private Checks() {}

  static void check(String what, @Nullable Object expected, @Nullable Object actual) {
    if (!Objects.equals(expected, actual)) {
      throw new IllegalStateException(what + ": expected " + expected + ", but got " + actual);
    }
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.call()) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("Waited in vain until " + what);
      }
      Thread.sleep(50);
    }
  }
}
