package dev.warren.management.rest;

import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Limits how many of something REST clients hold on a node, in all and for each user. Used on the
 * event loop only.
 */
final class Quota {
  private final String what;
  private final int forEachUser;
  private final int inAll;
  private final Map<String, Integer> byUser = new HashMap<>();
  private int total;

  Quota(String what, int forEachUser, int inAll) {
    this.what = what;
    this.forEachUser = forEachUser;
    this.inAll = inAll;
  }

  /** Takes one until the future completes, or answers 429. */
  void hold(String user, CompletableFuture<?> until) {
    if (byUser.getOrDefault(user, 0) >= forEachUser) {
      throw exceeded("user '%s' already has %d %s on this node".formatted(user, forEachUser, what));
    } else if (total >= inAll) {
      throw exceeded("this node already has %d %s".formatted(inAll, what));
    }
    total++;
    byUser.merge(user, 1, Integer::sum);
    Futures.whenDone(
        until,
        (done, failure) -> {
          total--;
          byUser.computeIfPresent(user, (same, count) -> count == 1 ? null : count - 1);
        });
  }

  static HttpError exceeded(String reason) {
    return new HttpError(429, "too_many_requests", reason);
  }
}
