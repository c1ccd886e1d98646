package dev.warren.broker.counting;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts a node's logins in one protocol, in all and by source. Any thread may use it. */
public final class LoginCounts {
  private static final int MAX_SOURCES = 1_000;

  /** The attempts of one user from one address. */
  public record Attempts(String address, String user, long accepted, long refused) {}

  /** The least recently used comes first. */
  private final Map<List<String>, Attempts> bySource = new LinkedHashMap<>(16, 0.75f, true);

  private final String protocol;
  private long accepted;
  private long refused;

  LoginCounts(String protocol) {
    this.protocol = protocol;
  }

  public synchronized void add(String address, String user, boolean wasAccepted) {
    int success = wasAccepted ? 1 : 0;
    accepted += success;
    refused += 1 - success;
    bySource.merge(
        List.of(address, user),
        new Attempts(address, user, success, 1 - success),
        (a, b) -> new Attempts(address, user, a.accepted + b.accepted, a.refused + b.refused));
    if (bySource.size() > MAX_SOURCES) {
      bySource.remove(bySource.keySet().iterator().next());
    }
  }

  public synchronized long accepted() {
    return accepted;
  }

  public synchronized long refused() {
    return refused;
  }

  public synchronized LoginReport report() {
    return new LoginReport(protocol, accepted, refused, List.copyOf(bySource.values()));
  }

  public synchronized void reset() {
    accepted = 0;
    refused = 0;
    bySource.clear();
  }

  /** All counts at one moment. */
  public record LoginReport(String protocol, long accepted, long refused, List<Attempts> sources) {}
}
