package dev.warren.auth.oauth2;

import dev.warren.broker.login.AuthBackend;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Provider;
import dev.warren.broker.login.Rights;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Logs in whoever gives a valid JWT as its password. The name that it gives does not count. */
public final class OAuthBackend implements AuthBackend {
  static final String NAME = "oauth2";

  /** Half of the cores at most, so that a storm of logins leaves room for messages. */
  private final ExecutorService workers =
      Executors.newFixedThreadPool(
          Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
          new DefaultThreadFactory("warren-tokens", true));

  private final TokenVerifier verifier;

  /** Reads the files of keys and certificates, and contacts no provider. */
  public OAuthBackend(List<ResourceServer> servers, InstantSource clock) throws IOException {
    verifier = new TokenVerifier(servers, workers, clock);
  }

  @Override
  public CompletableFuture<Principal> authenticate(LoginAttempt attempt) {
    String token = attempt.password();
    return token == null
        ? CompletableFuture.failedFuture(new LoginRefused("it has no token"))
        : verifier.verify(token);
  }

  @Override
  public Rights restore(String name, List<String> tags, String saved) {
    return new TokenRights(Scopes.restore(saved));
  }

  @Override
  public List<Provider> providers() {
    return verifier.providers().stream().flatMap(issuer -> issuer.service().stream()).toList();
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }
}
