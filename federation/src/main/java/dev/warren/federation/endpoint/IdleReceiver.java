package dev.warren.federation.endpoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.codec.ConnectionMethod;
import dev.warren.concurrent.Futures;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.parsetools.RecordParser;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * An AMQP 1.0 connection with one receiver that gives no credit, to keep a RabbitMQ 4 queue from
 * expiring. No other kind of consumer is sent nothing there. It sends a few fixed frames, and reads
 * only to notice its end.
 */
final class IdleReceiver {
  private static final int HEADER_BYTES = 8;
  private static final int MAX_FRAME_BYTES = 64 << 10;

  // Frame types.
  private static final int AMQP = 0;
  private static final int SASL = 1;

  // Descriptors.
  private static final int OPEN = 0x10;
  private static final int BEGIN = 0x11;
  private static final int ATTACH = 0x12;
  private static final int DETACH = 0x16;
  private static final int CLOSE = 0x18;
  private static final int SOURCE = 0x28;
  private static final int TARGET = 0x29;
  private static final int SASL_INIT = 0x41;

  // Type codes.
  private static final int NULL = 0x40;
  private static final int TRUE = 0x41;
  private static final int ZERO = 0x43;
  private static final int SMALL_ULONG = 0x53;
  private static final int BINARY = 0xb0;
  private static final int STRING = 0xb1;
  private static final int SYMBOL = 0xb3;
  private static final int LIST = 0xd0;

  private final RecordParser frames = RecordParser.newFixed(HEADER_BYTES);
  private final CompletableFuture<Void> ended;
  private boolean inBody;

  /** Completing {@code ended} closes the socket, and anything else that ends it fails that. */
  IdleReceiver(NetSocketInternal socket, Buffer handshake, CompletableFuture<Void> ended) {
    this.ended = ended;
    socket.handler(frames.handler(this::read));
    socket.exceptionHandler(ended::completeExceptionally);
    socket.closeHandler(closed -> fail("the connection was cut"));
    socket.write(handshake);
    Runnable beat = () -> socket.write(frame(AMQP, Buffer.buffer()));
    Future<?> beats =
        socket.channelHandlerContext().executor().scheduleAtFixedRate(beat, 1, 1, TimeUnit.SECONDS);
    Futures.whenDone(
        ended,
        (done, failure) -> {
          beats.cancel(false);
          socket.end(frame(AMQP, list(CLOSE)));
        });
  }

  /** Builds every frame that it sends, with the login that the broker accepted over AMQP 0-9-1. */
  static Buffer handshake(ConnectionMethod.StartOk login, String name, String vhost, String queue) {
    Buffer mechanism = sized(SYMBOL, login.mechanism().getBytes(UTF_8));
    Buffer response = sized(BINARY, login.response().toByteArray());
    String address = "/queues/" + URLEncoder.encode(queue, UTF_8).replace("+", "%20");
    Buffer attach =
        list(
            ATTACH,
            text(name),
            code(ZERO),
            code(TRUE),
            code(NULL),
            code(NULL),
            list(SOURCE, text(address)),
            list(TARGET));
    return Buffer.buffer("AMQP\3\1\0\0")
        .appendBuffer(frame(SASL, list(SASL_INIT, mechanism, response)))
        .appendString("AMQP\0\1\0\0")
        .appendBuffer(frame(AMQP, list(OPEN, text(name), text("vhost:" + vhost))))
        .appendBuffer(frame(AMQP, list(BEGIN, code(NULL), code(ZERO), code(ZERO), code(ZERO))))
        .appendBuffer(frame(AMQP, attach));
  }

  private void read(Buffer part) {
    int next = 0;
    if (inBody) {
      int descriptor = part.length() < 3 ? 0 : part.getByte(2);
      if (descriptor >= DETACH && descriptor <= CLOSE) {
        fail("the broker ended it: " + part.toString(ISO_8859_1).replaceAll("[^ -~]+", " "));
      }
    } else if (!part.getString(0, 4).equals("AMQP")) {
      next = part.getInt(0) - HEADER_BYTES;
    }
    if (next < 0 || next > MAX_FRAME_BYTES) {
      fail("the peer does not speak AMQP 1.0");
      frames.pause();
    } else {
      inBody = next > 0;
      frames.fixedSizeMode(inBody ? next : HEADER_BYTES);
    }
  }

  private void fail(String reason) {
    ended.completeExceptionally(new IOException(reason));
  }

  private static Buffer frame(int type, Buffer body) {
    int headerWords = HEADER_BYTES / Integer.BYTES;
    return Buffer.buffer()
        .appendInt(HEADER_BYTES + body.length())
        .appendInt(headerWords << 24 | type << 16)
        .appendBuffer(body);
  }

  private static Buffer list(int descriptor, Buffer... fields) {
    Buffer content = Buffer.buffer().appendInt(fields.length);
    for (Buffer field : fields) {
      content.appendBuffer(field);
    }
    return Buffer.buffer(new byte[] {0, SMALL_ULONG, (byte) descriptor})
        .appendBuffer(sized(LIST, content.getBytes()));
  }

  private static Buffer text(String value) {
    return sized(STRING, value.getBytes(UTF_8));
  }

  private static Buffer sized(int type, byte[] value) {
    return code(type).appendInt(value.length).appendBytes(value);
  }

  private static Buffer code(int type) {
    return Buffer.buffer().appendByte((byte) type);
  }
}
