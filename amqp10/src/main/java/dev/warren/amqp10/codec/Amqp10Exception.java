package dev.warren.amqp10.codec;

import dev.warren.broker.login.PermissionDenied;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;

/** An error that has a condition of AMQP 1.0, where a reply code of 0-9-1 would say too little. */
public final class Amqp10Exception extends AmqpException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_DESCRIPTION_CHARS = 400;

  private final String condition;

  public Amqp10Exception(Symbol condition, String detail) {
    super(ReplyCode.PRECONDITION_FAILED, detail);
    this.condition = condition.toString();
  }

  public static Amqp10Exception malformed(String detail) {
    return new Amqp10Exception(AmqpError.DECODE_ERROR, detail);
  }

  public static Amqp10Exception invalid(String detail) {
    return new Amqp10Exception(AmqpError.INVALID_FIELD, detail);
  }

  /** Returns any refusal as the client is to see it. */
  public static ErrorCondition describe(AmqpException reason) {
    String detail = reason.detail();
    return new ErrorCondition(
        conditionOf(reason),
        detail.length() > MAX_DESCRIPTION_CHARS
            ? detail.substring(0, MAX_DESCRIPTION_CHARS) + "..."
            : detail);
  }

  public static Symbol conditionOf(AmqpException reason) {
    if (reason instanceof Amqp10Exception own) {
      return Symbol.valueOf(own.condition);
    } else if (isMissingPermission(reason)) {
      return AmqpError.UNAUTHORIZED_ACCESS;
    }
    return switch (reason.code()) {
      case NOT_FOUND -> AmqpError.NOT_FOUND;
      case ACCESS_REFUSED -> AmqpError.UNAUTHORIZED_ACCESS;
      case RESOURCE_LOCKED -> AmqpError.RESOURCE_LOCKED;
      case PRECONDITION_FAILED -> AmqpError.PRECONDITION_FAILED;
      case CONNECTION_FORCED -> ConnectionError.CONNECTION_FORCED;
      case RESOURCE_ERROR -> AmqpError.RESOURCE_LIMIT_EXCEEDED;
      case NOT_ALLOWED -> AmqpError.NOT_ALLOWED;
      case NOT_IMPLEMENTED -> AmqpError.NOT_IMPLEMENTED;
      default -> AmqpError.INTERNAL_ERROR;
    };
  }

  /** Whether the user lacks a permission or a valid token. RabbitMQ ends a session for that. */
  public static boolean isMissingPermission(AmqpException reason) {
    return reason instanceof PermissionDenied;
  }
}
