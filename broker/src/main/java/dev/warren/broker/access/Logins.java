package dev.warren.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.codec.FieldTable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Checks passwords away from event loops, and remembers a verified one until it changes.
 *
 * <p>Checks of one name run one after another, each taking its turn behind other names', so
 * guessing at one account does not keep the other users out.
 */
public final class Logins {
  private static final int WAITING_PER_NAME = 16;

  /** Checked for a name that does not exist, so that the time taken does not give that away. */
  private static final User NOBODY_KNOWN = nobody();

  private record Attempt(PasswordHash hash, String fingerprint) {}

  private static final class PendingChecks {
    final Map<Attempt, CompletableFuture<Boolean>> waiting = new HashMap<>();
    CompletableFuture<Boolean> last = CompletableFuture.completedFuture(false);
  }

  private final Executor worker;
  private final byte[] pepper = new byte[32];
  private final Map<String, Attempt> verified = new ConcurrentHashMap<>();
  private final Map<String, PendingChecks> checksByName = new ConcurrentHashMap<>();

  public Logins(Executor worker) {
    this.worker = worker;
    new SecureRandom().nextBytes(pepper);
  }

  private static User nobody() {
    String zeros = Base64.getEncoder().encodeToString(new byte[80]);
    return new User(
        "", new PasswordHash(PasswordHash.Algorithm.PBKDF2, zeros), List.of(), FieldTable.EMPTY);
  }

  /** Notes a password that was just hashed, which saves its first check. */
  public void remember(User user, String password) {
    verified.put(user.name(), new Attempt(user.password(), fingerprint(password)));
  }

  public CompletableFuture<Boolean> check(@Nullable User known, String password) {
    User user = known == null ? NOBODY_KNOWN : known;
    Attempt attempt = new Attempt(user.password(), fingerprint(password));
    if (attempt.equals(verified.get(user.name()))) {
      return CompletableFuture.completedFuture(true);
    }
    PendingChecks checks = checksByName.computeIfAbsent(user.name(), name -> new PendingChecks());
    synchronized (checks) {
      CompletableFuture<Boolean> same = checks.waiting.get(attempt);
      if (same != null) {
        return same;
      }
      if (checks.waiting.size() >= WAITING_PER_NAME) {
        return CompletableFuture.completedFuture(false);
      }
      checks.last =
          checks.last.handleAsync((ok, e) -> verify(user, password, attempt, checks), worker);
      checks.waiting.put(attempt, checks.last);
      return checks.last;
    }
  }

  private boolean verify(User user, String password, Attempt attempt, PendingChecks checks) {
    try {
      boolean right = user.password().matches(password);
      if (right) {
        verified.put(user.name(), attempt);
      }
      return right;
    } finally {
      synchronized (checks) {
        checks.waiting.remove(attempt);
      }
    }
  }

  /**
   * Returns a salted digest that tells passwords apart within this process, so they need not be
   * kept.
   */
  public String fingerprint(String password) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(pepper);
      return HexFormat.of().formatHex(digest.digest(password.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
