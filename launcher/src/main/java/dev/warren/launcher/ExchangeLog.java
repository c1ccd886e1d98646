package dev.warren.launcher;

import dev.warren.broker.events.Events;
import java.time.ZoneId;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/** Sends the log to {@code amq.rabbitmq.log}. */
final class ExchangeLog extends Handler {
  /** Only administrators may read the audit log, so its lines stay out. */
  private static final String AUDIT = "audit.";

  private final Events events;
  private final boolean asJson;
  private final LineFormatter lines = new LineFormatter(ZoneId.systemDefault());

  ExchangeLog(Events events, Level level, boolean asJson) {
    this.events = events;
    this.asJson = asJson;
    setLevel(level);
  }

  @Override
  public void publish(LogRecord event) {
    if (isLoggable(event) && !LineFormatter.eventOf(event).startsWith(AUDIT)) {
      events.log(
          LineFormatter.name(event.getLevel()),
          asJson ? "application/json" : "text/plain",
          () -> asJson ? lines.json(event) : lines.format(event));
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
