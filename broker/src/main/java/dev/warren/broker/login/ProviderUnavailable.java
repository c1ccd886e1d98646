package dev.warren.broker.login;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;

/** Refuses a login or an operation, because the service that decides on it gave no answer. */
public final class ProviderUnavailable extends AmqpException {
  private static final long serialVersionUID = 1;

  ProviderUnavailable(String provider) {
    super(
        ReplyCode.ACCESS_REFUSED,
        "the login backend '" + provider + "' does not answer; see the broker's log");
  }
}
