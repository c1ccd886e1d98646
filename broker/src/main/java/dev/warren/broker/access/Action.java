package dev.warren.broker.access;

import java.util.Locale;

/** The three kinds of permission. */
public enum Action {
  CONFIGURE,
  WRITE,
  READ;

  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
