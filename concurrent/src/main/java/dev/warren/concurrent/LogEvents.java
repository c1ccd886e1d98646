package dev.warren.concurrent;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names the lines of the log that operators search for. A name is the {@code event} of the JSON
 * log, and never changes. docs/logging.md lists them.
 */
public final class LogEvents {
  /** Begins the name of each logger that stands for an event. */
  public static final String PREFIX = "event.";

  private LogEvents() {}

  /** Returns the logger for an event such as {@code node.started}. */
  public static Logger of(String event) {
    return LoggerFactory.getLogger(PREFIX + event);
  }
}
