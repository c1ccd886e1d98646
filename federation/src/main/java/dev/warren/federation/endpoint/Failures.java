package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Reads what a link's futures fail with. */
public final class Failures {
  private Failures() {}

  /** One line for an operator. A peer may have written it. */
  public static String describe(Throwable failure) {
    Throwable cause = Futures.cause(failure);
    String text = cause.getMessage() == null ? cause.toString() : cause.getMessage();
    return text.replaceAll("\\p{Cntrl}", " ");
  }

  /** The same failure, saying where it happened. */
  public static IOException at(Object location, Throwable failure) {
    return new IOException(location + ": " + describe(failure), Futures.cause(failure));
  }

  /** The same work, whose failure says where it happened. */
  public static <T> CompletableFuture<T> withLocation(Object location, CompletableFuture<T> work) {
    return work.exceptionallyCompose(
        failure -> CompletableFuture.failedFuture(at(location, failure)));
  }

  /** The same work or, if a broker refuses it with this code, some other. */
  public static <T> CompletableFuture<T> recover(
      CompletableFuture<T> work, ReplyCode code, Supplier<CompletableFuture<T>> instead) {
    return work.exceptionallyCompose(
        failure ->
            Futures.cause(failure) instanceof AmqpException refusal && refusal.code() == code
                ? instead.get()
                : CompletableFuture.failedFuture(failure));
  }

  /** Whether the virtual host is gone, or closed to the link, so that trying again is of no use. */
  public static boolean isNotAllowed(Throwable failure) {
    return describe(failure).contains(ReplyCode.NOT_ALLOWED.name());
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
