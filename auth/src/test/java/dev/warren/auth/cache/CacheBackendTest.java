package dev.warren.auth.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.login.AuthBackend;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.RemoteRights;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CacheBackendTest {
  private final List<String> asked = new ArrayList<>();
  private final AtomicLong nanos = new AtomicLong();

  private CompletableFuture<Principal> check(LoginAttempt attempt) {
    asked.add(attempt.password());
    return switch (attempt.password()) {
      case "right" ->
          CompletableFuture.completedFuture(
              Principal.outside(
                  "a",
                  List.of(),
                  new RemoteRights("test", "", question -> new CompletableFuture<>()),
                  null));
      case "wrong" -> CompletableFuture.failedFuture(new LoginRefused("wrong"));
      default -> CompletableFuture.failedFuture(new IllegalStateException("down"));
    };
  }

  private AuthBackend cache(boolean keepsRefusals) {
    return new CacheBackend(
        this::check, Duration.ofSeconds(15), keepsRefusals, password -> password, nanos::get);
  }

  private static void logIn(AuthBackend cache, String... passwords) {
    for (String password : passwords) {
      assertThat(cache.authenticate(new LoginAttempt("a", password, "")).isCompletedExceptionally())
          .isEqualTo(!password.equals("right"));
    }
  }

  @Test
  void keepsALoginUntilItsTimeIsUp() {
    AuthBackend cache = cache(false);
    logIn(cache, "right", "wrong", "right", "wrong");
    nanos.addAndGet(Duration.ofSeconds(16).toNanos());
    logIn(cache, "right");
    assertThat(asked).containsExactly("right", "wrong", "wrong", "right");
  }

  @Test
  void keepsRefusalsIfAskedToButNeverAnOutage() {
    logIn(cache(true), "wrong", "wrong", "down", "down");
    assertThat(asked).containsExactly("wrong", "down", "down");
  }
}
