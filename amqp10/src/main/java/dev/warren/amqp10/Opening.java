package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Performatives;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Message;
import dev.warren.server.ClientSocket;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslChallenge;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.security.SaslResponse;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/**
 * Runs a connection's start: SASL, the second protocol header, and the exchange of {@code open}.
 */
final class Opening {
  private static final String VHOST_PREFIX = "vhost:";

  /** Before a login, frames and therefore buffers stay small. */
  private static final int FIRST_FRAME_MAX = 8192;

  enum Awaited {
    SASL_INIT,
    SASL_RESPONSE,
    HEADER,
    OPEN,
    VHOST,
    NOTHING
  }

  private final Amqp10Protocol settings;
  private final ClientSocket socket;
  private final FrameWriter frames;
  private String mechanism = "";

  Awaited awaited = Awaited.SASL_INIT;

  /** The largest frame that the client may send. */
  int frameMax = FIRST_FRAME_MAX;

  int channelMax;

  Opening(Amqp10Protocol settings, ClientSocket socket, FrameWriter frames) {
    this.settings = settings;
    this.socket = socket;
    this.frames = frames;
  }

  /** A client that would skip SASL is shown the header that it must use. */
  void start(long header) {
    socket.describe(ConnectionInfo.AMQP_1_0, FieldTable.EMPTY);
    frames.protocolHeader(FrameWriter.SASL_HEADER);
    if (header == FrameWriter.SASL_HEADER) {
      frames.send(
          0,
          new SaslMechanisms()
              .setSaslServerMechanisms(
                  socket.mechanisms().stream().map(Symbol::valueOf).toArray(Symbol[]::new)));
    } else {
      socket.drop();
    }
  }

  boolean isInSasl() {
    return awaited == Awaited.SASL_INIT || awaited == Awaited.SASL_RESPONSE;
  }

  void receiveHeader(long header) {
    frames.protocolHeader(FrameWriter.AMQP_HEADER);
    awaited = Awaited.OPEN;
    if (header != FrameWriter.AMQP_HEADER) {
      socket.drop();
    }
  }

  void receive(Object performative) {
    if (awaited == Awaited.SASL_INIT && performative instanceof SaslInit init) {
      mechanism = String.valueOf(init.getMechanism());
      if (init.getInitialResponse() == null && mechanism.equals("PLAIN")) {
        awaited = Awaited.SASL_RESPONSE;
        frames.send(
            0,
            new SaslChallenge().setChallenge(ProtonBufferAllocator.defaultAllocator().allocate(0)));
      } else {
        logIn(init.getInitialResponse());
      }
    } else if (awaited == Awaited.SASL_RESPONSE && performative instanceof SaslResponse response) {
      logIn(response.getResponse());
    } else if (awaited == Awaited.OPEN && performative instanceof Open open) {
      open(open);
    } else {
      throw ServedConnection.unexpected(performative);
    }
  }

  private void logIn(@Nullable ProtonBuffer response) {
    socket.logIn(
        mechanism,
        response == null ? Octets.EMPTY : Octets.copyOf(Performatives.bytesOf(response)),
        accepted -> {
          if (accepted) {
            awaited = Awaited.HEADER;
            frames.send(0, new SaslOutcome().setCode(SaslCode.OK));
          } else {
            refuseLogin();
          }
        });
  }

  private void refuseLogin() {
    frames.send(0, new SaslOutcome().setCode(SaslCode.AUTH));
    socket.drop();
  }

  private void open(Open open) {
    if (open.getMaxFrameSize() < FrameWriter.MIN_FRAME_BYTES) {
      throw new Amqp10Exception(
          AmqpError.FRAME_SIZE_TOO_SMALL,
          "max_frame_size (%d) < minimum maximum frame size (%d)"
              .formatted(open.getMaxFrameSize(), FrameWriter.MIN_FRAME_BYTES));
    }
    awaited = Awaited.VHOST;
    // The broker keeps a larger body without copying it, so that must not lie in the input.
    frameMax = Math.min(socket.options().frameMaxBytes(), Message.CHUNK_BYTES);
    frames.frameMax = (int) Math.min(open.getMaxFrameSize(), frameMax);
    channelMax = Math.min(open.getChannelMax(), settings.sessionMax() - 1);
    socket.describe(ConnectionInfo.AMQP_1_0, clientProperties(open));
    socket.tune(frameMax, channelMax, open.getIdleTimeout(), FrameWriter.EMPTY_FRAME);
    String host = Objects.requireNonNullElse(open.getHostname(), "");
    socket.enter(
        host.startsWith(VHOST_PREFIX)
            ? host.substring(VHOST_PREFIX.length())
            : settings.defaultVhost());
  }

  private static FieldTable clientProperties(Open open) {
    FieldTable.Builder table = FieldTable.builder();
    if (open.getProperties() != null) {
      open.getProperties()
          .forEach(
              (name, value) -> {
                if (Octets.fitsShortString(String.valueOf(name))) {
                  table.put(
                      String.valueOf(name),
                      value instanceof Boolean flag
                          ? FieldValue.of(flag)
                          : FieldValue.of(String.valueOf(value)));
                }
              });
    }
    return table.put("container_id", String.valueOf(open.getContainerId())).build();
  }

  void accept(String node) {
    FieldTable own = socket.serverProperties();
    Map<Symbol, Object> properties = new LinkedHashMap<>(Map.of(Symbol.valueOf("node"), node));
    own.entries()
        .forEach(
            (name, value) -> {
              if (value.asText() != null) {
                properties.put(Symbol.valueOf(name), value.asText());
              }
            });
    awaited = Awaited.NOTHING;
    frames.send(
        0,
        new Open()
            .setContainerId(Objects.requireNonNullElse(own.text("cluster_name"), ""))
            .setChannelMax(channelMax)
            .setMaxFrameSize(frameMax)
            // The standard asks for half of the real timeout.
            .setIdleTimeout(socket.options().heartbeatSeconds() * 500L)
            .setOfferedCapabilities(
                Symbol.valueOf("LINK_PAIR_V1_0"), Symbol.valueOf("ANONYMOUS-RELAY"))
            .setProperties(properties));
  }

  /**
   * Ends the start in whichever way its stage allows, and returns whether a {@code close} must
   * follow. No {@code open} precedes that, since some clients would take one for success.
   */
  boolean refuse() {
    switch (awaited) {
      case SASL_INIT, SASL_RESPONSE -> refuseLogin();
      case HEADER -> socket.drop();
      case OPEN, VHOST, NOTHING -> {
        return true;
      }
    }
    return false;
  }
}
