package dev.warren.broker.session;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.util.Base64;

/** Generates random names, and cleans those that clients give to queues and exchanges. */
public final class Names {
  public static final String RESERVED_PREFIX = "amq.";

  private static final int ERLANG_PID_TAGS = 0x835876;
  private static final SecureRandom RANDOM = new SecureRandom();

  private Names() {}

  public static String random(String prefix) {
    return prefix + Base64.getUrlEncoder().withoutPadding().encodeToString(randomBytes(16));
  }

  /**
   * Returns what follows the prefix of a direct reply-to address. It has RabbitMQ's shape: an
   * encoded Erlang process id, a dot and a secret key.
   */
  public static String replyAddress() {
    byte[] node = ("reply@" + RANDOM.nextInt(10_000_000, 100_000_000)).getBytes(US_ASCII);
    ByteBuf process =
        Unpooled.buffer()
            .writeMedium(ERLANG_PID_TAGS)
            .writeShort(node.length)
            .writeBytes(node)
            .writeBytes(randomBytes(12));
    Base64.Encoder base64 = Base64.getEncoder();
    return base64.encodeToString(ByteBufUtil.getBytes(process))
        + "."
        + base64.encodeToString(randomBytes(16));
  }

  private static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  /** RabbitMQ drops line breaks from the names of queues and exchanges. */
  public static String clean(String name) {
    return name.replace("\n", "").replace("\r", "");
  }
}
