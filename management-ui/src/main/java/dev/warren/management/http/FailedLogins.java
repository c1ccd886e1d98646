package dev.warren.management.http;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Slows the guessing of passwords. Only different guesses count, so a client that retries an old
 * password keeps nobody out. Used on the event loop only.
 */
final class FailedLogins {
  static final Duration WINDOW = Duration.ofMinutes(1);
  private static final int PER_USER_AND_ADDRESS = 10;
  private static final int PER_ADDRESS = 50;
  private static final int REMEMBERED = 10_000;

  /** The user is null for an address as a whole. */
  private record Source(String address, @Nullable String user) {}

  private record Guess(String user, String fingerprint) {}

  private final Cache<Source, Set<Guess>> failures =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(REMEMBERED)
          .expireAfterWrite(WINDOW)
          .build();
  private final Cache<Source, Boolean> proven =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(REMEMBERED).build();

  /**
   * Answers 429 after too many guesses. Whoever has logged in from an address is not kept out by
   * guesses at other names from it.
   */
  void check(String address, String user) {
    Source source = new Source(address, user);
    if (count(source) >= PER_USER_AND_ADDRESS
        || (count(new Source(address, null)) >= PER_ADDRESS
            && proven.getIfPresent(source) == null)) {
      throw new HttpError(429, "too_many_requests", "Too many failed logins: wait for a minute");
    }
  }

  /** Notes a wrong password by its fingerprint, and returns whether it is a new guess. */
  boolean failed(String address, String user, String fingerprint) {
    Guess guess = new Guess(user, fingerprint);
    boolean isNew = false;
    for (Source source : List.of(new Source(address, user), new Source(address, null))) {
      isNew |= Objects.requireNonNull(failures.get(source, key -> new HashSet<>())).add(guess);
    }
    return isNew;
  }

  void succeeded(String address, String user) {
    proven.put(new Source(address, user), true);
  }

  private int count(Source source) {
    Set<Guess> guesses = failures.getIfPresent(source);
    return guesses == null ? 0 : guesses.size();
  }
}
