package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Reads what a link's futures fail with. */
public final class Failures {
  private Failures() {}

  public static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? unwrap(failure.getCause())
        : failure;
  }

  /** One line for an operator. A peer may have written it. */
  public static String describe(Throwable failure) {
    Throwable cause = unwrap(failure);
    String text = cause.getMessage() == null ? cause.toString() : cause.getMessage();
    return text.replaceAll("\\p{Cntrl}", " ");
  }

  /** Has an action hear of it if this work fails. */
  @SuppressWarnings("FutureReturnValueIgnored") // The action is what deals with the failure.
  public static void onFailure(CompletableFuture<?> work, Consumer<Throwable> action) {
    work.whenComplete(
        (done, failure) -> {
          if (failure != null) {
            action.accept(failure);
          }
        });
  }

  /** The same failure, saying where it happened. */
  public static IOException at(Object place, Throwable failure) {
    return new IOException(place + ": " + describe(failure), unwrap(failure));
  }

  /** The same work, whose failure says where it happened. */
  public static <T> CompletableFuture<T> placed(Object place, CompletableFuture<T> work) {
    return work.exceptionallyCompose(failure -> CompletableFuture.failedFuture(at(place, failure)));
  }

  /** The same work or, if a broker refuses it with this code, some other. */
  public static <T> CompletableFuture<T> recover(
      CompletableFuture<T> work, ReplyCode code, Supplier<CompletableFuture<T>> instead) {
    return work.exceptionallyCompose(
        failure ->
            unwrap(failure) instanceof AmqpException refusal && refusal.code() == code
                ? instead.get()
                : CompletableFuture.failedFuture(failure));
  }

  /** Whether the virtual host is gone, or closed to the link, so that trying again is of no use. */
  public static boolean isShutOut(Throwable failure) {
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
