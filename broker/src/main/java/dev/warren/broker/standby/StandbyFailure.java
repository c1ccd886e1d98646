package dev.warren.broker.standby;

import dev.warren.concurrent.Futures;
import java.util.Objects;

/** Says why a standby cannot follow, be promoted or take over, in words for the operator. */
public final class StandbyFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  StandbyFailure(String reason) {
    super(reason, null, false, false);
  }

  static String reasonOf(Throwable failure) {
    Throwable cause = Futures.cause(failure);
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }
}
