package dev.warren.management.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.warren.auth.oauth2.OpenIdClient;
import dev.warren.broker.Broker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.counting.AccessCounts;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.ProviderUnavailable;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds out who sends a request, by password, token or the console's cookie, on the event loop. */
public final class Authentication {
  private static final String BASIC = "Basic ";
  private static final String BEARER = "Bearer ";
  private static final int MAX_NAME_LENGTH = 255;
  private static final int MAX_LOGINS = 10_000;

  private final Broker broker;
  private final LoopbackUsers loopbackUsers;
  private final HttpRuntime runtime;
  private final String cookiePath;
  private final boolean takesPasswords;
  private final Supplier<@Nullable OperatorLogin> operator;
  private final FailedLogins failures = new FailedLogins();
  private final SecureRandom random = new SecureRandom();
  private final Cache<String, ConsoleLogin> logins;

  public Authentication(
      Broker broker,
      ManagementOptions options,
      HttpRuntime runtime,
      Supplier<@Nullable OperatorLogin> operator) {
    this.operator = operator;
    this.broker = broker;
    this.loopbackUsers = new LoopbackUsers(options.loopbackUsers());
    this.runtime = runtime;
    this.takesPasswords = options.signIn().takesPasswords();
    this.cookiePath = options.pathPrefix() + "/";
    this.logins =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_LOGINS)
            .expireAfterWrite(options.loginTimeout())
            .build();
  }

  CompletableFuture<Caller> identify(HttpServerRequest http) {
    return identify(http, false);
  }

  /** As in RabbitMQ, a scrape may have a password even where the API takes none. */
  CompletableFuture<Caller> identify(HttpServerRequest http, boolean isScrape) {
    OperatorLogin offered = operator.get();
    if (offered != null && offered.isCarriedBy(http)) {
      return CompletableFuture.completedFuture(offered.caller(broker.topology()));
    }
    Cookie cookie = http.getCookie(cookieName(http));
    String header = http.getHeader("authorization");
    if (cookie != null && CsrfGuard.isConsole(http)) {
      return byCookie(http, cookie.getValue());
    } else if (header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      return checkForApi(http, "", header.substring(BEARER.length()).strip());
    } else if (header == null || !header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
      throw refused("Not_Authorized");
    }
    if (!isScrape) {
      requirePasswordsTaken();
    }
    String[] pair;
    try {
      pair =
          new String(Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8)
              .split(":", 2);
    } catch (IllegalArgumentException notBase64) {
      throw refused("Not_Authorized");
    }
    return checkForApi(http, pair[0], pair.length > 1 ? pair[1] : "");
  }

  private CompletableFuture<Caller> byCookie(HttpServerRequest http, String token) {
    ConsoleLogin login = logins.getIfPresent(token);
    if (login == null) {
      throw refused("The login has ended");
    }
    return login
        .user(broker.authenticator(), broker.services().clock().instant())
        .handleAsync(
            (user, failure) -> {
              if (failure != null && Futures.cause(failure) instanceof ProviderUnavailable outage) {
                throw outage;
              } else if (failure != null) {
                logins.invalidate(token);
                throw refused("The login has ended");
              }
              checkOrigin(http, login.loopbackOnly);
              return new Caller(user, broker.topology(), login);
            },
            runtime.loop());
  }

  /**
   * Checks a password, or a token with no name, and gives the response a cookie that stands for it.
   */
  public CompletableFuture<Caller> logIn(HttpServerRequest http, String name, String password) {
    if (!name.isEmpty()) {
      requirePasswordsTaken();
    }
    return logIn(http, name, password, user -> null);
  }

  /**
   * Checks the access token that a provider has issued, as any other, and gives a cookie for it.
   */
  public CompletableFuture<Caller> logIn(
      HttpServerRequest http, OpenIdClient provider, OpenIdClient.Tokens tokens) {
    String address = attempt(http, "", tokens.access()).address();
    return logIn(
        http,
        "",
        tokens.access(),
        user ->
            new ProviderSession(
                provider, tokens, user, address, broker.services().clock().instant()));
  }

  private CompletableFuture<Caller> logIn(
      HttpServerRequest http,
      String name,
      String password,
      Function<Principal, @Nullable ProviderSession> session) {
    return audited("console", http, name, () -> startConsoleLogin(http, name, password, session));
  }

  private CompletableFuture<Caller> startConsoleLogin(
      HttpServerRequest http,
      String name,
      String password,
      Function<Principal, @Nullable ProviderSession> session) {
    return check(http, name, password)
        .thenApply(
            caller -> {
              caller.require(UserTag.MANAGEMENT);
              byte[] secret = new byte[32];
              random.nextBytes(secret);
              String token = HexFormat.of().formatHex(secret);
              logins.put(
                  token,
                  new ConsoleLogin(
                      caller.principal(),
                      attempt(http, name, password),
                      caller.principal().needsLoopback(loopbackUsers, password),
                      session.apply(caller.principal()),
                      broker.services().clock().instant()));
              http.response().addCookie(cookie(http, token));
              return caller;
            });
  }

  /** Ends the login, and completes with where its provider's session is ended, if it has one. */
  public CompletableFuture<Optional<URI>> logOut(HttpServerRequest http, String returnAddress) {
    Cookie cookie = http.getCookie(cookieName(http));
    ConsoleLogin login = cookie == null ? null : logins.asMap().remove(cookie.getValue());
    http.response().addCookie(cookie(http, "").setMaxAge(0));
    return login == null || login.session == null
        ? CompletableFuture.completedFuture(Optional.empty())
        : login.session.signOutAddress(returnAddress);
  }

  private void requirePasswordsTaken() {
    if (!takesPasswords) {
      throw HttpError.notAuthorised("HTTP access denied: basic auth disabled");
    }
  }

  private CompletableFuture<Caller> checkForApi(
      HttpServerRequest http, String name, String password) {
    return audited("api", http, name, () -> check(http, name, password));
  }

  /** Runs a login, and enters its outcome in the audit log. */
  private CompletableFuture<Caller> audited(
      String way, HttpServerRequest http, String name, Supplier<CompletableFuture<Caller>> login) {
    AccessCounts accesses = broker.services().counters().accesses();
    String address = http.remoteAddress().hostAddress();
    String how = name.isEmpty() ? "token" : "password";
    return CompletableFuture.completedFuture(login)
        .thenCompose(Supplier::get)
        .whenComplete(
            (caller, failure) -> {
              if (failure == null) {
                accesses.loggedIn(way, caller.auditName(), address, how);
              } else {
                accesses.loginRefused(
                    way,
                    broker.topology().user(name) == null ? "" : name,
                    address,
                    how + ": " + Futures.cause(failure).getMessage());
              }
            });
  }

  /** Enters an error in the audit log if it denies something to a user who has logged in. */
  void auditIfRefusal(
      HttpServerRequest http,
      Caller caller,
      @Nullable String vhost,
      String route,
      HttpError error) {
    if (error.isDenial()) {
      broker
          .services()
          .counters()
          .accesses()
          .accessRefused(
              "api",
              caller.auditName(),
              http.remoteAddress().hostAddress(),
              vhost,
              route + ": " + error.getMessage());
    }
  }

  private CompletableFuture<Caller> check(HttpServerRequest http, String name, String password) {
    if (name.length() > MAX_NAME_LENGTH) {
      throw refused("Not_Authorized");
    }
    LoginAttempt attempt = attempt(http, name, password);
    refuseGuesser(attempt);
    return broker
        .authenticator()
        .logInOverHttp(attempt)
        .handleAsync(
            (user, failure) -> {
              // Checked again, or guesses that are sent together would all be answered.
              refuseGuesser(attempt);
              if (failure != null) {
                Throwable cause = Futures.cause(failure);
                noteFailure(attempt, password, cause);
                throw cause instanceof ProviderUnavailable outage
                    ? outage
                    : refused("Not_Authorized");
              }
              failures.succeeded(attempt.address(), name);
              checkOrigin(http, user.needsLoopback(loopbackUsers, password));
              return new Caller(user, broker.topology(), null);
            },
            runtime.loop());
  }

  private static LoginAttempt attempt(HttpServerRequest http, String name, String password) {
    return new LoginAttempt(name, password, http.remoteAddress().hostAddress());
  }

  /**
   * A token cannot be guessed, and expired ones must not keep out all others from their address.
   */
  private void refuseGuesser(LoginAttempt attempt) {
    if (!attempt.name().isEmpty()) {
      failures.check(attempt.address(), attempt.name());
    }
  }

  private void noteFailure(LoginAttempt attempt, String password, Throwable cause) {
    String name = attempt.name();
    if (name.isEmpty()) {
      LogEvents.of("http.login_refused")
          .warn(
              "HTTP login refused for a token from {}: {}", attempt.address(), cause.getMessage());
    } else if (failures.failed(attempt.address(), name, broker.logins().fingerprint(password))) {
      // An unknown name may be a password in the wrong field.
      LogEvents.of("http.login_refused")
          .warn(
              "HTTP login refused for {} from {}",
              broker.topology().user(name) == null ? "an unknown user" : "user '" + name + "'",
              attempt.address());
    }
  }

  private static void checkOrigin(HttpServerRequest http, boolean loopbackOnly) {
    if (loopbackOnly && !CsrfGuard.isLocal(http)) {
      throw HttpError.notAuthorised("User can only log in via localhost");
    }
  }

  private Cookie cookie(HttpServerRequest http, String token) {
    return Cookie.cookie(cookieName(http), token)
        .setPath(cookiePath)
        .setHttpOnly(true)
        .setSecure(http.isSSL())
        .setSameSite(CookieSameSite.STRICT);
  }

  /**
   * The name includes the port, since browsers share cookies among a host's ports, where several
   * nodes may run.
   */
  private static String cookieName(HttpServerRequest http) {
    return "warren-" + (http.authority() == null ? 0 : Math.max(0, http.authority().port()));
  }

  private static HttpError refused(String reason) {
    return new HttpError(401, "not_authorized", reason);
  }
}
