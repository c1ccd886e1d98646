package dev.warren.launcher.settings;

/** Settings that the broker cannot start with. The message says where and why. */
public final class SettingsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  SettingsException(String message) {
    super(message);
  }
}
