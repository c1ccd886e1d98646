package dev.warren.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineFormatterTest {
  private final LineFormatter formatter = new LineFormatter(ZoneOffset.ofHours(2));

  @Test
  void escapesWhatCouldForgeALine() {
    LogRecord event = new LogRecord(Level.WARNING, "caf\u00e9 {0} %s\r\n\033[2K\u0085\u2028\u202e");
    event.setInstant(Instant.ofEpochMilli(5));
    assertThat(formatter.format(event))
        .isEqualTo(
            "1970-01-01 02:00:00.005+02:00 [warning] caf\u00e9 {0} %s"
                + "\\r\\n\\u001b[2K\\u0085\\u2028\\u202e\n");
  }

  @ParameterizedTest
  @CsvSource({
    "event.node.started,node.started",
    "dev.warren.server.tls.Tls,tls.other",
    "io.netty.Any,node.other",
    ",node.other"
  })
  void everyJsonLineHasAnEvent(String logger, String name) {
    LogRecord event = new LogRecord(Level.INFO, "a\nb");
    event.setLoggerName(logger);
    assertThat(formatter.json(event)).hasLineCount(1).contains("\"event\":\"" + name + "\"");
  }

  @Test
  void keepsAStackTraceOnItsLine() {
    LogRecord event = new LogRecord(Level.SEVERE, "Failed");
    event.setThrown(new IllegalStateException("a\nb", new IOException("root")));
    assertThat(formatter.format(event))
        .hasLineCount(1)
        .contains("[error] Failed: java.lang.IllegalStateException: a\\nb at dev.warren.")
        .contains(" Caused by: java.io.IOException: root");
  }
}
