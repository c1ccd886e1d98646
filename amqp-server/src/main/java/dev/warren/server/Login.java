package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.PermissionDenied;
import dev.warren.broker.login.Principal;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Authenticates a client by its password or its certificate. */
final class Login {
  private static final String EXTERNAL = "EXTERNAL";
  private static final String ANONYMOUS = "ANONYMOUS";

  /**
   * The outcome of a login attempt.
   *
   * @param principal null if it is refused
   * @param fault why it is refused, for the log alone; null if it is not
   */
  record Result(String user, @Nullable Principal principal, @Nullable String fault) {
    Result(String user, String fault) {
      this(user, null, fault);
    }
  }

  private final SocketIo socket;
  private final Broker broker;
  private final ServerOptions options;
  private volatile boolean addressDistrusted;
  private volatile boolean needsLoopback;
  private boolean offersAnonymous;

  Login(SocketIo socket, Broker broker, ServerOptions options) {
    this.socket = socket;
    this.broker = broker;
    this.options = options;
  }

  /** From now on the client does not count as local, whatever its address. */
  void distrustAddress() {
    addressDistrusted = true;
  }

  /**
   * For a client that says only after its login that it is not local. Throws if its user must be.
   */
  void distrustAddressOf(Principal user) {
    if (needsLoopback) {
      throw new PermissionDenied(
          ReplyCode.ACCESS_REFUSED, "user '" + user.name() + "' may connect only from localhost");
    }
  }

  /** Adds ANONYMOUS to the mechanisms, if it stands for anyone. */
  void offerAnonymous() {
    offersAnonymous = options.anonymous() != null;
  }

  List<String> mechanisms() {
    return Stream.concat(
            options.mechanisms().stream(), offersAnonymous ? Stream.of(ANONYMOUS) : Stream.empty())
        .distinct()
        .filter(name -> socket.isEncrypted() || !name.equals(EXTERNAL))
        .toList();
  }

  /** Checks a SASL response. The result completes on any thread. */
  CompletableFuture<Result> check(String mechanism, Octets response) {
    if (!mechanisms().contains(mechanism)) {
      throw new AmqpException(
          ReplyCode.COMMAND_INVALID, "unknown authentication mechanism '" + mechanism + "'");
    } else if (mechanism.equals(EXTERNAL)) {
      return byCertificate();
    }
    Credentials given =
        mechanism.equals(ANONYMOUS) ? options.anonymous() : Sasl.read(mechanism, response);
    if (given == null) {
      return CompletableFuture.completedFuture(new Result("", "malformed response"));
    }
    return admit(given.user(), given.password());
  }

  private CompletableFuture<Result> admit(String user, @Nullable String password) {
    return logIn(user, password)
        .thenApply(principal -> checkAddress(principal, Objects.requireNonNullElse(password, "")))
        .exceptionally(
            failure -> new Result(user, String.valueOf(Futures.cause(failure).getMessage())));
  }

  /** Asks the backends. The result completes on any thread. */
  CompletableFuture<Principal> logIn(String user, @Nullable String password) {
    return broker
        .authenticator()
        .logIn(new LoginAttempt(user, password, socket.peerAddress.hostAddress()));
  }

  private CompletableFuture<Result> byCertificate() {
    X509Certificate certificate = socket.clientCertificate();
    if (certificate == null) {
      return CompletableFuture.completedFuture(
          new Result("", "no client certificate was verified (see ssl_options.verify)"));
    }
    String user = options.certificateName().of(certificate);
    if (user == null) {
      return CompletableFuture.completedFuture(
          new Result("", "its certificate has no such name as ssl_cert_login_from asks for"));
    }
    return admit(user, null);
  }

  private Result checkAddress(Principal principal, String password) {
    String user = principal.name();
    needsLoopback = principal.needsLoopback(new LoopbackUsers(options.loopbackUsers()), password);
    return needsLoopback && (addressDistrusted || !socket.isLocal())
        ? new Result(
            user,
            "this user may connect only from localhost (it is in loopback_users, or has the default password)")
        : new Result(user, principal, null);
  }
}
