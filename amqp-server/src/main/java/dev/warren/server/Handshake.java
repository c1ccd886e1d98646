package dev.warren.server;

import static dev.warren.broker.topology.Refusals.notAllowed;

import dev.warren.broker.Broker;
import dev.warren.broker.counting.Counters;
import dev.warren.broker.events.ClientEvents;
import dev.warren.broker.events.Events;
import dev.warren.broker.login.Principal;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.topology.ClusterName;
import dev.warren.broker.topology.Topology;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.MethodType;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.LogEvents;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the handshake from {@code connection.start} to {@code connection.open}: it logs the client
 * in and negotiates the limits.
 */
final class Handshake {

  private static final List<String> CAPABILITIES =
      List.of(
          "publisher_confirms",
          "exchange_exchange_bindings",
          "basic.nack",
          "consumer_cancel_notify",
          "connection.blocked",
          "consumer_priorities",
          "authentication_failure_close",
          "per_consumer_qos",
          "direct_reply_to",
          LinkMethod.CAPABILITY,
          LinkMethod.SECTIONS_CAPABILITY);

  private final Connection connection;
  final Login login;
  private final Topology topology;
  private final Counters counters;
  private final Events events;
  private final ServerOptions options;
  private FieldTable capabilities = FieldTable.EMPTY;
  private @Nullable Principal user;
  private @Nullable String vhost;
  private boolean tuned;

  // The client reported or negotiated these.
  int channelMax;
  int heartbeatSeconds;
  String protocol = "AMQP 0-9-1";
  String mechanism = "";
  FieldTable clientProperties = FieldTable.EMPTY;

  // The two ends as operators see them: addresses, or names once those have been looked up.
  volatile String host;
  volatile String peerHost;

  Handshake(Connection connection, Broker broker, ServerOptions options) {
    this.connection = connection;
    this.login = new Login(connection.socket, broker, options);
    this.options = options;
    this.host = connection.socket.localAddress.hostAddress();
    this.peerHost = connection.socket.peerAddress.hostAddress();
    this.topology = broker.topology();
    this.counters = broker.services().counters();
    this.events = broker.services().events();
  }

  ConnectionMethod.Start start() {
    return new ConnectionMethod.Start(
        0, 9, serverProperties(), String.join(" ", login.mechanisms()), "en_US");
  }

  /** Reports RabbitMQ's product name and version, because clients choose features by them. */
  FieldTable serverProperties() {
    FieldTable.Builder offered = FieldTable.builder();
    CAPABILITIES.forEach(name -> offered.put(name, true));
    FieldTable properties =
        FieldTable.builder()
            .put("capabilities", offered.build())
            .put("cluster_name", ClusterName.of(topology, options.clusterName()))
            .put("product", "RabbitMQ")
            .put("version", Monitoring.RABBITMQ_VERSION)
            .put("platform", "Java " + Runtime.version().feature())
            .put("copyright", "The Warren authors")
            .put("information", "Warren, which is compatible with RabbitMQ")
            .put("warren_product", "Warren")
            .put("warren_version", options.version())
            .build();
    for (var property : options.properties().entrySet()) {
      properties = properties.with(property.getKey(), FieldValue.of(property.getValue()));
    }
    return properties;
  }

  boolean clientCan(String capability) {
    return FieldValue.of(true).equals(capabilities.get(capability));
  }

  void receive(Method method) {
    if (user == null && method instanceof ConnectionMethod.StartOk startOk) {
      logIn(startOk);
    } else if (user != null && !tuned && method instanceof ConnectionMethod.TuneOk tuneOk) {
      tune(tuneOk);
    } else if (user != null && tuned && method instanceof ConnectionMethod.Open open) {
      enter(open.virtualHost());
    } else {
      throw new AmqpException(
          ReplyCode.COMMAND_INVALID,
          "unexpected " + method.type().wireName() + " in the handshake");
    }
  }

  void enter(String wanted) {
    vhost = wanted;
    Principal known = Objects.requireNonNull(user);
    if (clientProperties.get(LinkMethod.FORWARDED_PROPERTY) != null) {
      login.distrustAddressOf(known);
    }
    connection.open(known, wanted, channelMax);
  }

  private void logIn(ConnectionMethod.StartOk startOk) {
    if (startOk.clientProperties().get("capabilities") instanceof FieldValue.Table table) {
      capabilities = table.value();
    }
    clientProperties = startOk.clientProperties();

    if (clientProperties.get(LinkMethod.FORWARDED_PROPERTY) != null) {
      login.distrustAddress();
    }
    authenticate(startOk.mechanism(), startOk.response(), this::answerLogin);
  }

  void authenticate(String chosen, Octets response, Consumer<Boolean> outcome) {
    mechanism = chosen;
    // Once the password is checked, the rest happens on the connection's loop again.
    CompletableFuture<Login.Result> result =
        login
            .check(mechanism, response)
            .thenCompose(this::withHostNames)
            .whenCompleteAsync((value, failure) -> {}, connection::runOnLoop);
    // Suspend the handshake timeout: the password check may queue behind many others after a
    // restart.
    connection.socket.cancelDeadline();
    connection.pendingReplies.add(
        result,
        checked -> finishLogin(checked, outcome),
        failure -> connection.close(failure, null));
  }

  /** Only a client that has logged in can make this node ask DNS. */
  private CompletableFuture<Login.Result> withHostNames(Login.Result result) {
    if (!options.reverseDnsLookups() || result.fault() != null) {
      return CompletableFuture.completedFuture(result);
    }
    return HostNames.of(host)
        .thenCombine(
            HostNames.of(peerHost),
            (own, peer) -> {
              host = own;
              peerHost = peer;
              return result;
            });
  }

  private void finishLogin(Login.Result result, Consumer<Boolean> outcome) {
    // An unknown name may be a password in the wrong field.
    String known =
        result.principal() == null && topology.user(result.user()) == null ? "" : result.user();
    counters
        .logins(protocol.equals(ConnectionInfo.AMQP_1_0))
        .add(connection.socket.peerAddress.hostAddress(), known, result.fault() == null);
    auditLogin(result, known);
    ClientEvents.login(
        events,
        () -> ConnectionDescriber.of(connection.socket, this, "starting"),
        result.user(),
        result.fault());
    if (!connection.isInHandshake()) {
      return;
    } else if (result.fault() == null) {
      user = result.principal();
      connection.socket.closeIn(options.handshakeTimeout().toMillis());
    } else {
      LogEvents.of("connection.login_refused")
          .warn(
              "{}: {} login refused for user '{}': {}",
              connection,
              mechanism,
              result.user(),
              result.fault());
    }
    outcome.accept(result.fault() == null);
  }

  private void answerLogin(boolean accepted) {
    if (accepted) {
      connection.send(
          new ConnectionMethod.Tune(
              options.channelMax(), options.frameMaxBytes(), options.heartbeatSeconds()));
    } else if (clientCan("authentication_failure_close")) {
      connection.close(
          new AmqpException(
              ReplyCode.ACCESS_REFUSED,
              "Login was refused using authentication mechanism "
                  + mechanism
                  + ". For details see the broker logfile."),
          null);
    } else {
      connection.drop();
    }
  }

  private void auditLogin(Login.Result result, String knownUser) {
    String address = connection.socket.peerAddress.hostAddress();
    Principal principal = result.principal();
    if (principal == null) {
      counters
          .accesses()
          .loginRefused("amqp", knownUser, address, mechanism + ": " + result.fault());
    } else {
      counters.accesses().loggedIn("amqp", principal.id(), address, mechanism);
    }
  }

  /** Enters an error in the audit log if it denies something to a client that has logged in. */
  void auditIfRefusal(AmqpException reason, @Nullable MethodType cause) {
    boolean keepsOut =
        reason.code() == ReplyCode.NOT_ALLOWED
            && (cause == MethodType.CONNECTION_OPEN
                || cause == MethodType.CONNECTION_UPDATE_SECRET);
    if (user != null && (keepsOut || reason.code() == ReplyCode.ACCESS_REFUSED)) {
      counters
          .accesses()
          .accessRefused(
              "amqp",
              user.id(),
              connection.socket.peerAddress.hostAddress(),
              vhost,
              reason.detail());
    }
  }

  /** Applies the negotiated limits. A client's zero means that the server's limit applies. */
  private void tune(ConnectionMethod.TuneOk agreed) {
    long frameMax = agreed.frameMax() == 0 ? options.frameMaxBytes() : agreed.frameMax();
    channelMax = agreed.channelMax() == 0 ? options.channelMax() : agreed.channelMax();
    checkRange("frame_max", frameMax, Frames.MIN_FRAME_SIZE, options.frameMaxBytes());
    checkRange("channel_max", channelMax, 1, options.channelMax());
    tuned = true;
    heartbeatSeconds = agreed.heartbeatSeconds();
    connection.socket.tuned((int) frameMax, agreed.heartbeatSeconds(), 0, Frames.HEARTBEAT_FRAME);
  }

  private static void checkRange(String name, long value, int min, int max) {
    if (value < min || value > max) {
      throw notAllowed(
          "negotiated %s = %d is %s allowed value (%d)"
              .formatted(
                  name,
                  value,
                  value < min ? "lower than the minimum" : "higher than the maximum",
                  value < min ? min : max));
    }
  }
}
