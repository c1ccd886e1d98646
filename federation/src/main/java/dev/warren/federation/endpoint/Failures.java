package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletionException;

/** Reads what a link's futures fail with. */
public final class Failures {
  private Failures() {}

  public static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? unwrap(failure.getCause())
        : failure;
  }

  public static boolean is(Throwable failure, ReplyCode code) {
    return unwrap(failure) instanceof AmqpException refusal && refusal.code() == code;
  }

  /** One line for an operator. A peer may have written it. */
  public static String describe(Throwable failure) {
    Throwable cause = unwrap(failure);
    String text = cause.getMessage() == null ? cause.toString() : cause.getMessage();
    return text.replaceAll("\\p{Cntrl}", " ");
  }

  /** The same failure, saying where it happened. */
  public static IOException at(Object place, Throwable failure) {
    return new IOException(place + ": " + describe(failure), unwrap(failure));
  }

  /** What a broker's close says. */
  static AmqpException refusal(int replyCode, String replyText) {
    ReplyCode code =
        Arrays.stream(ReplyCode.values())
            .filter(known -> known.code() == replyCode)
            .findAny()
            .orElse(ReplyCode.INTERNAL_ERROR);
    return new AmqpException(code, replyText.replaceFirst("^" + code.name() + " - ", ""));
  }
}
