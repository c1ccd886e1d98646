package dev.warren.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.impl.AMQImpl;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** One frame, of any type and content. */
public final class RawFrame {
  private final int type;
  private final int channel;
  private final byte[] payload;

  private RawFrame(int type, int channel, byte[] payload) {
    this.type = type;
    this.channel = channel;
    this.payload = payload;
  }

  public static RawFrame of(int type, int channel, byte[] payload) {
    return new RawFrame(type, channel, payload);
  }

  /** A frame whose payload is written in hex, with spaces wherever they help. */
  public static RawFrame ofHex(int type, int channel, String payload) {
    return of(type, channel, HexFormat.of().parseHex(payload.replace(" ", "")));
  }

  /** A method, as the Java client encodes it. */
  public static RawFrame method(int channel, Method method) throws IOException {
    byte[] payload = ((com.rabbitmq.client.impl.Method) method).toFrame(channel).getPayload();
    return of(AMQP.FRAME_METHOD, channel, payload);
  }

  /** A content header without properties. */
  public static RawFrame header(int channel, long bodySize) {
    return ofHex(AMQP.FRAME_HEADER, channel, "003c 0000 %016x 0000".formatted(bodySize));
  }

  public static RawFrame body(int channel, byte[] content) {
    return of(AMQP.FRAME_BODY, channel, content);
  }

  public int type() {
    return type;
  }

  public byte[] payload() {
    return payload;
  }

  public byte[] encode() {
    return ByteBuffer.allocate(payload.length + 8)
        .put((byte) type)
        .putShort((short) channel)
        .putInt(payload.length)
        .put(payload)
        .put((byte) AMQP.FRAME_END)
        .array();
  }

  public Method asMethod() throws IOException {
    assertThat(type).as("frame type").isEqualTo(AMQP.FRAME_METHOD);
    return AMQImpl.readMethodFrom(new DataInputStream(new ByteArrayInputStream(payload)));
  }
}
