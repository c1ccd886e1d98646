package dev.warren.broker.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LoginsTest {
  /** RabbitMQ's hashes of "admin-pw" and "shovel-pw". */
  private static final String ADMIN = "+YN4uPN9ms0XdNH2LWws+W7bBRT8spQ6JA6u74aApoLesK8y";

  private static final String SHOVEL = "9QwtydaVTcZ7TuUO/6E00ewbYGQL88UzTlV8k1ZKVVa+F1vH";

  private final Queue<Runnable> work = new ArrayDeque<>();
  private final Logins logins = new Logins(work::add);

  @Test
  void aVerifiedLoginIsNotHashedAgain() {
    assertThat(finish(logins.check(user("ann", ADMIN), "admin-pw"))).isTrue();

    assertThat(logins.check(user("ann", ADMIN), "admin-pw")).isCompletedWithValue(true);
    assertThat(finish(logins.check(user("ann", ADMIN), "wrong"))).isFalse();
    assertThat(logins.check(user("ann", ADMIN), "admin-pw")).isCompletedWithValue(true);
  }

  @Test
  void aChangedPasswordOrADeletedUserEndsTheCachedLogin() {
    assertThat(finish(logins.check(user("ann", ADMIN), "admin-pw"))).isTrue();

    assertThat(finish(logins.check(null, "admin-pw"))).isFalse();
    assertThat(finish(logins.check(user("ann", SHOVEL), "admin-pw"))).isFalse();
    assertThat(finish(logins.check(user("ann", SHOVEL), "shovel-pw"))).isTrue();
  }

  @Test
  void aUserWithoutAPasswordCannotLogInWithAnEmptyOne() {
    assertThat(finish(logins.check(user("ann", ""), ""))).isFalse();
  }

  @Test
  void guessesAtOneAccountDoNotKeepAnotherWaiting() {
    for (int guess = 0; guess < 100; guess++) {
      var unused = logins.check(user("ann", ADMIN), "guess " + guess);
    }
    CompletableFuture<Boolean> other = logins.check(user("bob", SHOVEL), "shovel-pw");

    work.remove().run();
    work.remove().run();

    assertThat(other).isCompletedWithValue(true);
  }

  @Test
  void aNewPasswordGetsASlowHashWithASaltOfItsOwn() {
    PasswordHash hash = PasswordHash.of(PasswordHash.Algorithm.PBKDF2, "pässword");

    assertThat(hash.algorithm()).isEqualTo(PasswordHash.Algorithm.PBKDF2);
    assertThat(hash).isNotEqualTo(PasswordHash.of(PasswordHash.Algorithm.PBKDF2, "pässword"));
    assertThat(hash.matches("pässword")).isTrue();
    assertThat(hash.toString()).doesNotContain(hash.base64());
  }

  private boolean finish(CompletableFuture<Boolean> verdict) {
    while (!verdict.isDone()) {
      work.remove().run();
    }
    return verdict.join();
  }

  private static User user(String name, String hash) {
    return new User(
        name, new PasswordHash(PasswordHash.Algorithm.SHA256, hash), List.of(), FieldTable.EMPTY);
  }
}
