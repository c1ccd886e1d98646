package dev.warren.launcher.terms;

/**
 * Reports a malformed or unexpected Erlang term. It never quotes a value, which may be a secret.
 */
public final class TermException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TermException(Position at, String problem) {
    super(at.line() + ":" + at.column() + ": " + problem);
  }
}
