package dev.warren.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Sends the log to standard output. It is public only because the JDK instantiates {@link
 * NoResetLogManager}.
 */
public final class ConsoleLog {
  /**
   * These libraries log routine events too loudly. MicroRaft's real failures reach us through its
   * callbacks.
   */
  private static final Map<String, Level> TALKATIVE =
      Map.of("io.microraft", Level.SEVERE, "net.openhft", Level.WARNING);

  /** The JDK forgets the level of a logger that nobody holds. */
  private static final List<Logger> QUIETENED = new ArrayList<>();

  private ConsoleLog() {}

  /** Must run before anything logs. */
  static void install() {
    System.setProperty("java.util.logging.manager", Lasting.class.getName());
    Logger root = Logger.getLogger("");
    for (Handler handler : root.getHandlers()) {
      root.removeHandler(handler);
    }
    root.addHandler(new StandardOutput());
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            root.log(Level.SEVERE, "Thread " + thread.getName() + " died", failure));
  }

  static void setLevel(Level level) {
    Logger.getLogger("").setLevel(level);
    if (level.intValue() > Level.FINE.intValue()) {
      TALKATIVE.forEach(
          (name, least) -> {
            Logger library = Logger.getLogger(name);
            library.setLevel(least.intValue() > level.intValue() ? least : level);
            QUIETENED.add(library);
          });
    }
  }

  /** Keeps the handlers, which the JDK would otherwise remove as soon as the JVM begins to exit. */
  public static final class Lasting extends LogManager {
    public Lasting() {}

    @Override
    public void reset() {}
  }

  private static final class StandardOutput extends Handler {
    private final LineFormatter formatter = new LineFormatter(ZoneId.systemDefault());

    @Override
    public void publish(LogRecord event) {
      // Always write UTF-8: a service often has no locale, and names would turn into "?".
      System.out.writeBytes(formatter.format(event).getBytes(UTF_8));
      flush();
    }

    @Override
    public void flush() {
      System.out.flush();
    }

    @Override
    public void close() {}
  }
}
