package dev.warren.amqp10.codec;

import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.types.security.SaslPerformative;

/**
 * Encodes and decodes the performatives that do not come with each message, by ProtonJ2's codec.
 */
public final class Performatives {
  private Performatives() {}

  /** Decodes from a copy, so the result outlives the frame. */
  public static Object decode(byte[] body, boolean sasl) {
    Decoder decoder =
        sasl ? CodecFactory.getDefaultSaslDecoder() : CodecFactory.getDefaultDecoder();
    Object performative;
    try {
      performative =
          decoder.readObject(
              ProtonBufferAllocator.defaultAllocator().copy(body),
              decoder.newDecoderState().setDepthLimit(Value.MAX_DEPTH));
    } catch (RuntimeException malformed) {
      // The library's text may quote the frame, and one of SASL holds a password.
      throw Amqp10Exception.malformed(
          "cannot decode a frame" + (sasl ? "" : ": " + malformed.getMessage()));
    }
    if (performative == null) {
      throw Amqp10Exception.malformed("a frame holds no performative");
    }
    return performative;
  }

  public static byte[] encode(Object performative) {
    Encoder encoder =
        performative instanceof SaslPerformative
            ? CodecFactory.getDefaultSaslEncoder()
            : CodecFactory.getDefaultEncoder();
    try (ProtonBuffer out = ProtonBufferAllocator.defaultAllocator().allocate()) {
      encoder.writeObject(out, encoder.newEncoderState(), performative);
      return bytesOf(out);
    }
  }

  public static byte[] bytesOf(ProtonBuffer buffer) {
    byte[] bytes = new byte[buffer.getReadableBytes()];
    buffer.copyInto(buffer.getReadOffset(), bytes, 0, bytes.length);
    return bytes;
  }
}
