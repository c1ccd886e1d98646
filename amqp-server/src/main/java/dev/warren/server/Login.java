package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.codec.AmqpException;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Authenticates a client by its password or its certificate. */
final class Login {
  private static final String EXTERNAL = "EXTERNAL";
  private static final String ANONYMOUS = "ANONYMOUS";

  /**
   * The outcome of a login attempt.
   *
   * @param fault why it is refused, for the log alone; null if it is not
   */
  record Result(String user, @Nullable String fault) {}

  private final SocketIo socket;
  private final Broker broker;
  private final ServerOptions options;
  private volatile boolean addressDistrusted;

  Login(SocketIo socket, Broker broker, ServerOptions options) {
    this.socket = socket;
    this.broker = broker;
    this.options = options;
  }

  /** From now on the client does not count as local, whatever its address. */
  void distrustAddress() {
    addressDistrusted = true;
  }

  List<String> mechanisms() {
    return options.mechanisms().stream()
        .filter(name -> socket.isEncrypted() || !name.equals(EXTERNAL))
        .toList();
  }

  /** Checks a SASL response. The result completes on any thread. */
  CompletableFuture<Result> check(String mechanism, Octets response) {
    if (!mechanisms().contains(mechanism)) {
      throw new AmqpException(
          ReplyCode.COMMAND_INVALID, "unknown authentication mechanism '" + mechanism + "'");
    } else if (mechanism.equals(EXTERNAL)) {
      return CompletableFuture.completedFuture(byCertificate());
    }
    Credentials given =
        mechanism.equals(ANONYMOUS) ? options.anonymous() : Sasl.read(mechanism, response);
    if (given == null) {
      return CompletableFuture.completedFuture(new Result("", "malformed response"));
    }
    String user = given.user();
    return broker
        .authenticate(user, given.password())
        .thenApply(
            right ->
                right
                    ? checkAddress(user, given.password())
                    : new Result(user, "invalid credentials"));
  }

  private Result byCertificate() {
    X509Certificate certificate = socket.clientCertificate();
    if (certificate == null) {
      return new Result("", "no client certificate was verified (see ssl_options.verify)");
    }
    String user = options.certificateName().of(certificate);
    if (user == null) {
      return new Result("", "its certificate has no such name as ssl_cert_login_from asks for");
    }
    return broker.topology().user(user) == null
        ? new Result(user, "no such user")
        : checkAddress(user, "");
  }

  private Result checkAddress(String user, String password) {
    return new LoopbackUsers(options.loopbackUsers()).restricts(user, password)
            && (addressDistrusted || !socket.isLocal())
        ? new Result(
            user,
            "this user may connect only from localhost (it is in loopback_users, or has the default password)")
        : new Result(user, null);
  }
}
