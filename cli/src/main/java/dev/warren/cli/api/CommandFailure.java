package dev.warren.cli.api;

import java.util.Objects;

/** Ends a command with a message for the operator, and an exit code for a script. */
public final class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Kind {
    REFUSED(1),
    USAGE(2),
    NOT_FOUND(3),
    DENIED(4),
    UNREACHABLE(5),
    UNHEALTHY(6);

    private final int exitCode;

    Kind(int exitCode) {
      this.exitCode = exitCode;
    }
  }

  private final Kind kind;

  public CommandFailure(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return Objects.requireNonNull(super.getMessage());
  }

  public int exitCode() {
    return kind.exitCode;
  }
}
