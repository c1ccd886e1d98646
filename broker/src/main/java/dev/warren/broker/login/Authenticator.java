package dev.warren.broker.login;

import dev.warren.broker.access.Logins;
import dev.warren.broker.topology.Topology;
import dev.warren.concurrent.Futures;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs clients in, for every protocol. It tries the backends of a chain in order, and the first
 * that accepts decides. Until it is given others, it has the internal backend alone.
 */
public final class Authenticator {
  private static final Logger LOG = LoggerFactory.getLogger(Authenticator.class);

  /**
   * The backends in use.
   *
   * @param byName each of them, by its short name
   * @param forClients the chain for AMQP and for links
   * @param forHttp the chain for the API, the console and REST messaging
   */
  public record Chains(
      Map<String, AuthBackend> byName, List<AuthBackend> forClients, List<AuthBackend> forHttp) {}

  private final Topology topology;
  private final Logins logins;
  private final InstantSource clock;
  private final AuthBackend internal;
  private volatile Chains chains;

  public Authenticator(Topology topology, Logins logins, InstantSource clock) {
    this.topology = topology;
    this.logins = logins;
    this.clock = clock;
    this.internal = new InternalBackend(topology, logins);
    this.chains = new Chains(Map.of(), List.of(internal), List.of(internal));
  }

  public AuthBackend internal() {
    return internal;
  }

  public void use(Chains configured) {
    chains = configured;
  }

  /**
   * Completes on any thread. It fails with {@link LoginRefused}, or with {@link
   * ProviderUnavailable} if a backend that might have accepted did not answer.
   */
  public CompletableFuture<Principal> logIn(LoginAttempt attempt) {
    return tryInOrder(chains.forClients, attempt, List.of());
  }

  /** As {@link #logIn}, with the chain for HTTP. */
  public CompletableFuture<Principal> logInOverHttp(LoginAttempt attempt) {
    return tryInOrder(chains.forHttp, attempt, List.of());
  }

  private CompletableFuture<Principal> tryInOrder(
      List<AuthBackend> chain, LoginAttempt attempt, List<Throwable> refusals) {
    if (refusals.size() == chain.size()) {
      return refuse(attempt, refusals);
    }
    return CompletableFuture.completedFuture(attempt)
        .thenCompose(chain.get(refusals.size())::authenticate)
        .thenApply(this::unlessExpired)
        .exceptionallyCompose(
            failure ->
                tryInOrder(
                    chain,
                    attempt,
                    Stream.concat(refusals.stream(), Stream.of(asRefusal(failure))).toList()));
  }

  private Principal unlessExpired(Principal principal) {
    if (principal.hasExpired(clock.instant())) {
      throw new LoginRefused("the credential has expired");
    }
    return principal;
  }

  private static Throwable asRefusal(Throwable failure) {
    Throwable cause = Futures.cause(failure);
    if (cause instanceof LoginRefused || cause instanceof ProviderUnavailable) {
      return cause;
    }
    LOG.error("A login backend failed", cause);
    return new LoginRefused("internal error");
  }

  private CompletableFuture<Principal> refuse(LoginAttempt attempt, List<Throwable> refusals) {
    String reasons =
        refusals.stream().map(Throwable::getMessage).distinct().collect(Collectors.joining("; "));
    Throwable outcome =
        refusals.stream()
            .filter(ProviderUnavailable.class::isInstance)
            .findFirst()
            .orElseGet(() -> new LoginRefused(reasons));
    String password = attempt.password();
    // An unknown name takes as long as a wrong password, so that the time does not give it away.
    return password != null
            && refusals.stream().anyMatch(one -> one instanceof LoginRefused r && r.skippedHashing)
        ? logins.check(null, password).thenCompose(no -> CompletableFuture.failedFuture(outcome))
        : CompletableFuture.failedFuture(outcome);
  }

  /**
   * Returns whom a link acts for, given its {@link Parameter#author} or an internal user's name.
   */
  public Principal actingFor(String author) {
    return Authors.read(author, topology, chains.byName, clock.instant());
  }

  public List<Provider> providers() {
    return chains.byName.values().stream()
        .flatMap(backend -> backend.providers().stream())
        .toList();
  }

  /** Makes this node forget the logins that the cache backend has remembered. */
  public void clearCache() {
    chains.byName.values().forEach(AuthBackend::clearCache);
  }

  public void close() {
    chains.byName.values().forEach(AuthBackend::close);
  }
}
