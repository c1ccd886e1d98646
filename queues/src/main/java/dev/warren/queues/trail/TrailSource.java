package dev.warren.queues.trail;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Who published an event, and where.
 *
 * @param user empty if that is not known
 * @param site empty for this site
 * @param header the header that holds the event's key
 */
public record TrailSource(String user, String site, String exchange, String header) {
  private static final int MAX_TEXT_CHARS = 255;

  void write(ByteBuf out) {
    List.of(user, site, exchange, header).forEach(text -> writeText(out, text));
  }

  static TrailSource read(ByteBuf in) {
    return new TrailSource(readText(in), readText(in), readText(in), readText(in));
  }

  /** Only a user's name can be longer than this keeps. */
  static void writeText(ByteBuf out, String text) {
    byte[] bytes =
        text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS)).getBytes(StandardCharsets.UTF_8);
    out.writeShort(bytes.length).writeBytes(bytes);
  }

  static String readText(ByteBuf in) {
    return in.readCharSequence(in.readUnsignedShort(), StandardCharsets.UTF_8).toString();
  }
}
