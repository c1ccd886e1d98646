package dev.warren.broker.events;

import dev.warren.broker.counting.ConsumerTimeout;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.topology.Parameter;
import dev.warren.codec.FieldTable;
import dev.warren.queues.request.ConsumerSpec;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Announces one connection, its channels and their consumers. A session that the broker has opened
 * for itself has no connection, and is passed over.
 */
public final class ClientEvents {
  private static final String PROTOCOL = "{0,9,1}";

  private final Events events;
  private final String user;
  private final String vhost;
  private final Supplier<@Nullable ConnectionInfo> connection;
  private final long serial;

  public ClientEvents(
      Events events, String user, String vhost, Supplier<@Nullable ConnectionInfo> connection) {
    this.events = events;
    this.user = user;
    this.vhost = vhost;
    this.connection = connection;
    this.serial = events.nextSerial();
  }

  /** Announces a login, or its refusal for this fault. */
  public static void login(
      Events events, Supplier<ConnectionInfo> connection, String user, @Nullable String fault) {
    events.emit(
        fault == null ? "user.authentication.success" : "user.authentication.failure",
        headers -> {
          ConnectionInfo info = connection.get();
          describeSocket(info, headers)
              .put("name", user)
              .put("connection_name", info.name())
              .put("connection_type", "network")
              .put("error", fault);
        });
  }

  private static EventHeaders describeSocket(ConnectionInfo info, EventHeaders headers) {
    return headers
        .put("protocol", PROTOCOL)
        .put("auth_mechanism", info.mechanism())
        .putAddress("host", info.host())
        .putAddress("peer_host", info.peerHost())
        .put("peer_port", info.peerPort())
        .put("ssl", info.tls() != null);
  }

  public void connectionCreated(long atMs) {
    emit(
        "connection.created",
        (info, headers) -> {
          identify(info, describeSocket(info, headers))
              .put("type", "network")
              .put("port", info.port())
              .put("connected_at", atMs)
              .put("frame_max", info.frameMax())
              .put("channel_max", info.channelMax())
              .put("timeout", info.heartbeatSeconds());
          ConnectionInfo.Encryption tls =
              Objects.requireNonNullElse(
                  info.tls(), new ConnectionInfo.Encryption("", "", null, null, null));
          headers
              .put("ssl_protocol", tls.protocol().toLowerCase(Locale.ROOT))
              .put("ssl_cipher", tls.cipher())
              .put("peer_cert_subject", Objects.toString(tls.subject(), ""))
              .put("peer_cert_issuer", Objects.toString(tls.issuer(), ""))
              .put("peer_cert_validity", Objects.toString(tls.validity(), ""));
        });
  }

  public void connectionClosed() {
    emit("connection.closed", this::identify);
  }

  private EventHeaders identify(ConnectionInfo info, EventHeaders headers) {
    return headers
        .put("name", info.name())
        .put("pid", pid(0))
        .put("node", events.node())
        .put("user", user)
        .put("user_provided_name", info.clientName())
        .putTerms("client_properties", info.clientProperties());
  }

  /** Unlike its number, a channel's id is not used again. */
  public void channelCreated(int id, int number) {
    emit(
        "channel.created",
        (info, headers) ->
            headers
                .put("name", info.name() + " (" + number + ")")
                .put("pid", pid(id))
                .put("connection", pid(0))
                .put("number", number)
                .put("user", user));
  }

  public void channelClosed(int id, int consumers) {
    emit(
        "channel.closed",
        (info, headers) -> headers.put("pid", pid(id)).put("consumer_count", consumers));
  }

  public void consumerCreated(
      String queue, String tag, int channelId, ConsumerSpec spec, FieldTable arguments) {
    emit(
        "consumer.created",
        (info, headers) ->
            consumer(headers, queue, tag, channelId)
                .put("ack_required", !spec.noAck())
                .put("exclusive", spec.exclusive())
                .put("prefetch_count", spec.prefetch())
                .putTerms("arguments", arguments));
  }

  public void consumerDeleted(String queue, String tag, int channelId) {
    emit("consumer.deleted", (info, headers) -> consumer(headers, queue, tag, channelId));
  }

  public void consumerTimedOut(ConsumerTimeout timeout, int channelId) {
    events.emit(
        "consumer.timeout",
        headers ->
            consumer(
                    headers.by(Parameter.OPERATOR),
                    timeout.queue(),
                    timeout.consumerTag(),
                    channelId)
                .put("vhost", vhost)
                .put("user", user)
                .put("node", events.node())
                .put("connection_name", timeout.connection())
                .put("user_provided_name", timeout.clientName())
                .put("timeout", timeout.timeoutMs()));
  }

  private EventHeaders consumer(
      EventHeaders headers, String queue, @Nullable String tag, int channelId) {
    return headers.put("queue", queue).put("consumer_tag", tag).put("channel", pid(channelId));
  }

  private void emit(String key, BiConsumer<ConnectionInfo, EventHeaders> describe) {
    ConnectionInfo info = events.isWanted() ? connection.get() : null;
    if (info != null) {
      events.emit(key, headers -> describe.accept(info, headers.by(user).put("vhost", vhost)));
    }
  }

  private String pid(int channelId) {
    return events.pid(serial, channelId);
  }
}
