package dev.warren.broker.report;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import org.jspecify.annotations.Nullable;

/**
 * A client's connection, as its protocol describes it.
 *
 * @param name unique in the cluster while it is open
 * @param state {@code running}, {@code flow}, {@code blocking} or {@code blocked}
 */
public record ConnectionInfo(
    String name,
    String protocol,
    String host,
    int port,
    String peerHost,
    int peerPort,
    @Nullable Encryption tls,
    String mechanism,
    FieldTable clientProperties,
    int frameMax,
    int channelMax,
    int heartbeatSeconds,
    String state) {

  /** The {@link #protocol} of a connection that has sessions and links. */
  public static final String AMQP_1_0 = "AMQP 1-0";

  /**
   * A connection's TLS session. The last three fields describe the client's certificate, if it has
   * shown one.
   */
  public record Encryption(
      String protocol,
      String cipher,
      @Nullable String subject,
      @Nullable String issuer,
      @Nullable String validity) {}

  public boolean speaksAmqp10() {
    return protocol.equals(AMQP_1_0);
  }

  /** Returns the name that the client gave its connection, cut to a length that is safe to keep. */
  public @Nullable String clientName() {
    String given = clientProperties.text("connection_name");
    return given == null ? null : given.substring(0, Math.min(given.length(), 255));
  }

  /** Whether the client says that it is another Warren's link, or RabbitMQ's shovel. */
  public boolean comesFromLink() {
    String title = clientProperties.text("connection_name");
    return (clientProperties.get("capabilities") instanceof FieldValue.Table capabilities
            && FieldValue.of(true).equals(capabilities.value().get(LinkMethod.CAPABILITY)))
        || ("Erlang".equals(clientProperties.text("platform"))
            && title != null
            && title.startsWith("Shovel"));
  }
}
