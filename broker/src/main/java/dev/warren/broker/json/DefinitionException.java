package dev.warren.broker.json;

/**
 * Thrown for JSON definitions that cannot be applied. The message says where and why, and holds no
 * secret.
 */
public final class DefinitionException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DefinitionException(String message) {
    super(message, null, false, false);
  }
}
