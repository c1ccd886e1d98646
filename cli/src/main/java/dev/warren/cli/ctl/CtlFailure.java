package dev.warren.cli.ctl;

import dev.warren.cli.api.CommandFailure;

/** Ends a command with one of the codes of sysexits.h, as rabbitmqctl does. */
final class CtlFailure extends RuntimeException {
  static final int USAGE = 64;
  static final int DATA_ERROR = 65;
  static final int NO_USER = 67;
  static final int UNAVAILABLE = 69;
  static final int SOFTWARE = 70;
  static final int TIMED_OUT = 75;
  static final int NO_PERMISSION = 77;

  private static final long serialVersionUID = 1;

  final int code;

  /** Whether this is a health check's finding, which rabbitmqctl does not call an error. */
  final boolean isFinding;

  CtlFailure(int code, String message) {
    this(code, message, false);
  }

  private CtlFailure(int code, String message, boolean isFinding) {
    super(message);
    this.code = code;
    this.isFinding = isFinding;
  }

  static CtlFailure finding(String message) {
    return new CtlFailure(UNAVAILABLE, message, true);
  }

  static int codeOf(CommandFailure failure) {
    return switch (failure.kind()) {
      case USAGE -> USAGE;
      case DENIED -> NO_PERMISSION;
      case REFUSED, NOT_FOUND, UNREACHABLE, UNHEALTHY -> UNAVAILABLE;
    };
  }
}
