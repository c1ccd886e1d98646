package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.definition.BrokerUri;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;

/** Builds the start-ok and tune-ok with which a link opens an AMQP connection. */
final class ClientHandshake {
  static final int FRAME_MAX = 128 << 10;

  private static final int CHANNEL_MAX = 2047;
  private static final int FALLBACK_HEARTBEAT_SECONDS = 10;

  private ClientHandshake() {}

  static ConnectionMethod.StartOk answer(
      ConnectionMethod.Start start, BrokerUri uri, ClientIdentity identity, String password) {
    String mechanism = choose(List.of(start.mechanisms().split(" ", -1)), uri);
    FieldTable capabilities =
        FieldTable.builder()
            .put("publisher_confirms", true)
            .put("basic.nack", true)
            .put("exchange_exchange_bindings", true)
            .put("consumer_cancel_notify", true)
            .put("connection.blocked", true)
            .put("authentication_failure_close", true)
            .put(LinkMethod.CAPABILITY, true)
            .put(LinkMethod.SECTIONS_CAPABILITY, true)
            .build();
    FieldTable properties =
        FieldTable.builder()
            .put("product", "Warren")
            .put("connection_name", identity.name())
            .put("capabilities", capabilities)
            .build();
    if (identity.standby()) {
      properties = properties.with(LinkMethod.STANDBY_PROPERTY, FieldValue.of(true));
    }
    if (identity.forwarded()) {
      properties = properties.with(LinkMethod.FORWARDED_PROPERTY, FieldValue.of(true));
    }
    return new ConnectionMethod.StartOk(
        properties, mechanism, response(mechanism, uri.loginUser(), password), "en_US");
  }

  static String choose(List<String> offered, BrokerUri uri) {
    return uri.mechanisms().stream()
        .filter(offered::contains)
        .findFirst()
        .orElseThrow(
            () ->
                new AmqpException(
                    ReplyCode.ACCESS_REFUSED,
                    "the broker offers the mechanisms " + offered + ", not " + uri.mechanisms()));
  }

  static Octets response(String mechanism, String user, String password) {
    return switch (mechanism) {
      case "PLAIN" -> Octets.of("\0" + user + "\0" + password);
      case "AMQPLAIN" -> {
        ByteBuf table = Unpooled.buffer();
        FieldTable.builder().put("LOGIN", user).put("PASSWORD", password).build().write(table);
        yield Octets.copyOf(table, Integer.BYTES, table.writerIndex() - Integer.BYTES);
      }
      default -> Octets.EMPTY;
    };
  }

  /** There is always a heartbeat, since nothing else notices a peer that has gone silent. */
  static ConnectionMethod.TuneOk answer(ConnectionMethod.Tune tune, BrokerUri uri) {
    int heartbeat = (int) lower(uri.heartbeatSeconds(), tune.heartbeatSeconds());
    return new ConnectionMethod.TuneOk(
        (int) lower(CHANNEL_MAX, tune.channelMax()),
        Math.max(Frames.MIN_FRAME_SIZE, lower(FRAME_MAX, tune.frameMax())),
        heartbeat == 0 ? FALLBACK_HEARTBEAT_SECONDS : heartbeat);
  }

  /** Returns the lower of two limits, where zero means no preference. */
  private static long lower(long ours, long theirs) {
    return ours == 0 || theirs == 0 ? Math.max(ours, theirs) : Math.min(ours, theirs);
  }
}
