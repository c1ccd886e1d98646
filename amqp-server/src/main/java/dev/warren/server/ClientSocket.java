package dev.warren.server;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.concurrent.LogEvents;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link OtherProtocol} uses of a client's connection. Logins, limits, deadlines, the audit
 * log and the bounds on memory are thereby those of AMQP 0-9-1.
 */
public final class ClientSocket {
  /**
   * What a client may still send once an alarm has begun, so that the frames behind it get through.
   */
  private static final long UNDER_WAY_AT_ALARM_BYTES = 4 << 20;

  /** Charged for each frame during an alarm, so that empty ones count too. */
  private static final int FRAME_OVERHEAD_BYTES = 128;

  /** A message that arrives in several frames, with memory reserved for it. */
  public interface Arriving {
    int missingBytes();

    void add(ByteBuf in, int offset, int length);

    ByteBuf received();

    void release();
  }

  private final Connection connection;
  private final SocketIo socket;
  private final ServerContext server;

  /** What is left of the bytes for an alarm. A client that connects during one has none. */
  private long allowance;

  ClientSocket(Connection connection, ServerContext server) {
    this.connection = connection;
    this.socket = connection.socket;
    this.server = server;
    connection.handshake.login.offerAnonymous();
  }

  public ServerOptions options() {
    return server.options;
  }

  public FieldTable serverProperties() {
    return connection.handshake.serverProperties();
  }

  public List<String> mechanisms() {
    return connection.handshake.login.mechanisms();
  }

  /** Checks a SASL response, and tells whether it was good. No frame is served meanwhile. */
  public void logIn(String mechanism, Octets response, Consumer<Boolean> outcome) {
    connection.handshake.authenticate(mechanism, response, outcome);
  }

  /** Sets what operators see of the client. */
  public void describe(String protocol, FieldTable clientProperties) {
    connection.handshake.protocol = protocol;
    connection.handshake.clientProperties = clientProperties;
  }

  /**
   * Sets the largest frame that the client may send, and starts the heartbeats.
   *
   * @param maxPauseMs the longest silence that the client wants from the server, or zero for any
   */
  public void tune(int frameMax, int channelMax, long maxPauseMs, long heartbeatFrame) {
    connection.handshake.channelMax = channelMax;
    connection.handshake.heartbeatSeconds = server.options.heartbeatSeconds();
    socket.tuned(frameMax, server.options.heartbeatSeconds(), maxPauseMs, heartbeatFrame);
  }

  /** Ends in {@link OtherProtocol.Handler#opened} or in a close. */
  public void enter(String vhost) {
    connection.handshake.enter(vhost);
  }

  /** Replaces the client's token. It fails if that is refused. */
  public CompletableFuture<?> renew(String secret) {
    return connection.renew(secret);
  }

  /** Serves no frame until a future of the session's thread has completed. */
  public <T> void await(
      CompletableFuture<T> work, Consumer<T> then, Consumer<AmqpException> failed) {
    connection.pendingReplies.add(work, then, failed);
  }

  /** Logs and audits an error that ends only a part of the connection. */
  public void report(String part, AmqpException reason) {
    connection.handshake.auditIfRefusal(reason, null);
    LogEvents.of("connection.channel_error")
        .info("{}: closing {}: {}", connection, part, reason.detail());
  }

  /** Says that the client is free to publish, so it may have frames under way at the next alarm. */
  public void renewAllowance() {
    allowance = UNDER_WAY_AT_ALARM_BYTES;
  }

  /** Returns false if a frame of a publish must wait. It is then offered again. */
  public boolean admitsPublish(int bytes) {
    PublishGate gate = connection.channels().gate;
    if (gate.admits()) {
      return true;
    }
    boolean wasUnderWay = gate.isBlocked() && allowance > 0 && gate.hasRoom();
    allowance -= wasUnderWay ? FRAME_OVERHEAD_BYTES + bytes : 0;
    return wasUnderWay;
  }

  public int maxMessageBytes() {
    return (int)
        Math.min(
            server.broker.services().limits().maxMessageBytes(), server.arrivingBodies.limit());
  }

  /** Returns null if the memory must be waited for. The frame is then offered again. */
  public @Nullable Arriving reserve(int bytes) {
    return connection.channels().bodies.beginPart(bytes, bytes <= allowance);
  }

  /** Returns a buffer to write frames to, with room for this many bytes. */
  public ByteBuf bufferFor(int bytes) {
    return socket.output.bufferFor(bytes);
  }

  /** Writes what the socket will take, and returns whether that was everything. */
  public boolean flush() {
    return socket.flush();
  }

  public boolean isClosing() {
    return !connection.isOpen() && !connection.isInHandshake();
  }

  public void close(AmqpException reason) {
    connection.close(reason, null);
  }

  public void closeAsAsked() {
    connection.closeAsAsked();
  }

  /** Closes the socket once the output is written. */
  public void drop() {
    connection.drop();
  }
}
