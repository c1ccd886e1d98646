package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Describes, labels and recovers from the failures of a link's futures. */
public final class Failures {
  private Failures() {}

  /** Returns one line for an operator, without the control characters that a peer may have sent. */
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

  /** Falls back to other work if a broker refuses this work with the given code. */
  public static <T> CompletableFuture<T> recover(
      CompletableFuture<T> work, ReplyCode code, Supplier<CompletableFuture<T>> instead) {
    return work.exceptionallyCompose(
        failure ->
            Futures.cause(failure) instanceof AmqpException refusal && refusal.code() == code
                ? instead.get()
                : CompletableFuture.failedFuture(failure));
  }

  /**
   * Ignores the failure if the virtual host is gone or closed to the link, so a retry is of no use.
   */
  public static CompletableFuture<Void> ignoreNotAllowed(Throwable failure) {
    return describe(failure).contains(ReplyCode.NOT_ALLOWED.name())
        ? CompletableFuture.completedFuture(null)
        : CompletableFuture.failedFuture(failure);
  }

  /** Turns a broker's close method into an exception. */
  static AmqpException refusal(int replyCode, String replyText) {
    ReplyCode code =
        Arrays.stream(ReplyCode.values())
            .filter(known -> known.code() == replyCode)
            .findAny()
            .orElse(ReplyCode.INTERNAL_ERROR);
    return new AmqpException(code, replyText.replaceFirst("^" + code.name() + " - ", ""));
  }
}
