package dev.warren.federation.endpoint;

import dev.warren.broker.Broker;
import dev.warren.broker.definitions.BrokerUri;
import dev.warren.broker.definitions.ParameterJson;
import dev.warren.broker.topology.Parameter;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClient;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** Opens endpoints, all on one event loop. */
public final class Dialer {
  private final Broker broker;
  private final String clusterName;
  private final RemoteDialer remote;

  /** Takes the next of the event loops. */
  public Dialer(Vertx vertx, Supplier<NetClient> client, Broker broker, String clusterName) {
    this.broker = broker;
    this.clusterName = clusterName;
    this.remote = new RemoteDialer(vertx, client);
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
    return ParameterJson.clusterName(broker.topology(), clusterName);
  }

  /**
   * Connects, or fails with a reason that names the URI.
   *
   * @param author whose rights a local URI without credentials has
   * @param name what the other broker lists the connection as
   */
  public CompletableFuture<Endpoint> dial(BrokerUri uri, String author, String name) {
    return Failures.placed(uri, uri.isLocal() ? enter(uri, author) : remote.connect(uri, name));
  }

  /** Enters this broker with a user's rights, or throws why not. */
  public LocalEndpoint local(BrokerUri uri, String user) {
    return new LocalEndpoint(broker, uri, user, site(), loop());
  }

  private CompletableFuture<Endpoint> enter(BrokerUri uri, String author) {
    String named = uri.user();
    String user = named == null || named.isEmpty() ? author : named;
    boolean entitled =
        user.equals(author) || (uri.password() == null && author.equals(Parameter.OPERATOR));
    return (entitled
            ? CompletableFuture.completedFuture(true)
            : broker.authenticate(user, Objects.requireNonNullElse(uri.password(), "")))
        .thenApplyAsync(
            admitted -> {
              if (!admitted) {
                throw new AmqpException(
                    ReplyCode.ACCESS_REFUSED, "the login of user '" + user + "' was refused");
              }
              return local(uri, user);
            },
            loop());
  }
}
