package dev.warren.federation.endpoint;

import dev.warren.broker.Broker;
import dev.warren.broker.access.LoopbackUsers;
import dev.warren.broker.counting.AccessCounts;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.topology.ClusterName;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.server.tls.DiallingTls;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** Opens a link's connections, to this broker or to another, all on one event loop. */
public final class Dialer {
  private final Broker broker;
  private final String clusterName;
  private final LoopbackUsers loopbackUsers;
  private final RemoteDialer remote;

  /** Takes the next of the event loops. */
  public Dialer(
      Vertx vertx,
      Supplier<NetClient> client,
      Broker broker,
      String clusterName,
      LoopbackUsers loopbackUsers,
      DiallingTls tls) {
    this.loopbackUsers = loopbackUsers;
    this.broker = broker;
    this.clusterName = clusterName;
    this.remote = new RemoteDialer(vertx, client, tls);
  }

  public ScheduledExecutorService loop() {
    return remote.loop();
  }

  /** For Vert.x clients that are to run on the loop. */
  public Context context() {
    return remote.context();
  }

  /** The name of this broker's cluster. */
  public String site() {
    return ClusterName.of(broker.topology(), clusterName);
  }

  /**
   * Connects, or fails with a reason that names the URI.
   *
   * @param author whose rights a local URI without credentials has
   * @param name what the other broker lists the connection as
   */
  public CompletableFuture<Endpoint> dial(BrokerUri uri, String author, String name) {
    if (uri.client() != null && !isTrusted(author)) {
      // As with webhooks, only an administrator may have this node call an HTTP address.
      return CompletableFuture.failedFuture(
          Failures.at(
              uri, new IOException("only an administrator's link may use a token_endpoint")));
    }
    return Failures.withLocation(
        uri,
        uri.isLocal()
            ? connectLocally(uri, author)
            : remote.connect(uri, identityOf(uri, author, name)));
  }

  /** Whether an author could grant itself any right, so that no login gives it more. */
  public boolean isTrusted(String author) {
    return authorOf(author).isAdministrator();
  }

  /** Returns the user that a parameter has stored as its author. */
  public Principal authorOf(String author) {
    return broker.authenticator().actingFor(author);
  }

  private ClientIdentity identityOf(BrokerUri uri, String author, String name) {
    boolean anonymous = uri.mechanisms().contains("ANONYMOUS");
    boolean asAuthor =
        uri.loginUser().equals(authorOf(author).id())
            && !anonymous
            && !uri.mechanisms().contains("EXTERNAL");
    boolean byPassword = !uri.mechanisms().equals(List.of("EXTERNAL"));
    return new ClientIdentity(
        name,
        !asAuthor && !isTrusted(author),
        anonymous || (byPassword && loopbackUsers.restricts(uri.loginUser(), uri.loginPassword())));
  }

  /** Opens a session at this broker with every permission, or throws why it cannot. */
  public LocalEndpoint local(BrokerUri uri) {
    return new LocalEndpoint(broker, uri, Principal.OPERATOR, site(), loop());
  }

  /** Opens a session at this broker with a user's rights. Call it on the loop. */
  public CompletableFuture<LocalEndpoint> local(BrokerUri uri, Principal user) {
    return Undecided.retry(
        loop(),
        () ->
            CompletableFuture.completedFuture(
                new LocalEndpoint(broker, uri, user, site(), loop())));
  }

  private CompletableFuture<Endpoint> connectLocally(BrokerUri uri, String author) {
    return userOf(uri, author)
        .thenComposeAsync(user -> local(uri, user), loop())
        .thenApply(endpoint -> endpoint);
  }

  private CompletableFuture<Principal> userOf(BrokerUri uri, String author) {
    Principal own = authorOf(author);
    String user = Objects.requireNonNullElse(uri.user(), "");
    String password = Objects.requireNonNullElse(uri.password(), "");
    // An outside author's name may also be another backend's user, which a password then means.
    boolean namesAuthor = user.equals(own.id()) || (user.equals(own.name()) && password.isEmpty());
    if (user.isEmpty() || namesAuthor) {
      return CompletableFuture.completedFuture(own);
    } else if (uri.password() == null && own.isOperator()) {
      return CompletableFuture.completedFuture(authorOf(user));
    } else if (!isTrusted(author) && loopbackUsers.restricts(user, password)) {
      return CompletableFuture.failedFuture(ClientIdentity.loopbackRefusal(user));
    }
    return logIn(user, password, isTrusted(author))
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    Futures.cause(failure) instanceof LoginRefused
                        ? new AmqpException(
                            ReplyCode.ACCESS_REFUSED,
                            "the login of user '" + user + "' was refused")
                        : failure));
  }

  /** A token, or a directory, may name another user than the URI does. */
  private CompletableFuture<Principal> logIn(String user, String password, boolean isLocal) {
    AccessCounts audit = broker.services().counters().accesses();
    return broker
        .authenticator()
        .logIn(new LoginAttempt(user, password, ""))
        .thenCompose(
            principal ->
                isLocal || !principal.needsLoopback(loopbackUsers, password)
                    ? CompletableFuture.completedFuture(principal)
                    : CompletableFuture.<Principal>failedFuture(
                        ClientIdentity.loopbackRefusal(principal.name())))
        .whenComplete(
            (principal, failure) -> {
              if (failure == null) {
                audit.loggedIn("link", principal.id(), "", "password");
              } else {
                audit.loginRefused(
                    "link",
                    broker.topology().user(user) == null ? "" : user,
                    "",
                    "password: " + Futures.cause(failure).getMessage());
              }
            });
  }
}
