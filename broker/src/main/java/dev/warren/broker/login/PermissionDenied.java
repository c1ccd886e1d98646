package dev.warren.broker.login;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;

/** A refusal because the user lacks a permission or a valid credential, and for no other reason. */
public final class PermissionDenied extends AmqpException {
  private static final long serialVersionUID = 1L;

  public PermissionDenied(ReplyCode code, String detail) {
    super(code, detail);
  }
}
