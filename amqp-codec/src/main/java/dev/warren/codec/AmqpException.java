package dev.warren.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** An AMQP error to report to the peer. It is an answer and not a bug, so it has no stack trace. */
public class AmqpException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final String ELLIPSIS = "...";

  private final ReplyCode code;
  private final String detail;
  private final @Nullable MethodType method;

  public AmqpException(ReplyCode code, String detail) {
    this(code, detail, null);
  }

  public AmqpException(ReplyCode code, String detail, @Nullable MethodType method) {
    super(code.name() + " - " + detail, null, false, false);
    this.code = code;
    this.detail = detail;
    this.method = method;
  }

  public ReplyCode code() {
    return code;
  }

  public String detail() {
    return detail;
  }

  /**
   * Returns the method to blame in the close, where the thrower knows it and the catcher cannot.
   */
  public @Nullable MethodType method() {
    return method;
  }

  /**
   * Returns a text such as {@code NOT_FOUND - no queue 'a' in vhost '/'}, cut to fit a short
   * string.
   */
  public String replyText() {
    String text = code.name() + " - " + detail;
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length <= Octets.MAX_SHORT_LENGTH) {
      return text;
    }
    int end = Octets.MAX_SHORT_LENGTH - ELLIPSIS.length();
    while ((bytes[end] & 0xC0) == 0x80) {
      end--; // Never cut inside a character.
    }
    return new String(bytes, 0, end, UTF_8) + ELLIPSIS;
  }
}
