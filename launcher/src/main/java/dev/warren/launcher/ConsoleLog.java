package dev.warren.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.launcher.settings.Settings;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * Sends the log to standard output. It is public only because the JDK instantiates {@link
 * NoResetLogManager}.
 */
public final class ConsoleLog {
  /**
   * These libraries log routine events too loudly. MicroRaft's real failures reach us through its
   * callbacks.
   */
  private static final Map<String, Level> VERBOSE_LIBRARIES =
      Map.of("io.microraft", Level.SEVERE, "net.openhft", Level.WARNING);

  /** The JDK forgets the level of a logger that nobody holds. */
  private static final List<Logger> HELD_LOGGERS = new ArrayList<>();

  static {
    // This comes before the first handler is made, which makes the JDK choose its manager.
    System.setProperty("java.util.logging.manager", NoResetLogManager.class.getName());
  }

  private static final StandardOutput OUTPUT = new StandardOutput();

  private ConsoleLog() {}

  /** Must run before anything logs. */
  static void install() {
    Logger root = Logger.getLogger("");
    for (Handler handler : root.getHandlers()) {
      root.removeHandler(handler);
    }
    root.addHandler(OUTPUT);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) ->
            root.log(Level.SEVERE, "Thread " + thread.getName() + " died", failure));
  }

  /** Also sends the log to a handler that has a level of its own. */
  static void copyTo(Handler handler) {
    Logger.getLogger("").addHandler(handler);
    admitLowestLevel();
  }

  static void apply(Settings settings) {
    OUTPUT.asJson = settings.logAsJson();
    setLevel(settings.logLevel());
  }

  static void setLevel(Level level) {
    OUTPUT.setLevel(level);
    admitLowestLevel();
  }

  private static void admitLowestLevel() {
    Logger root = Logger.getLogger("");
    Level level =
        Stream.of(root.getHandlers())
            .map(Handler::getLevel)
            .min(Comparator.comparingInt(Level::intValue))
            .orElse(Level.OFF);
    root.setLevel(level);
    if (level.intValue() > Level.FINE.intValue()) {
      VERBOSE_LIBRARIES.forEach(
          (name, min) -> {
            Logger library = Logger.getLogger(name);
            library.setLevel(min.intValue() > level.intValue() ? min : level);
            HELD_LOGGERS.add(library);
          });
    }
  }

  /** Keeps the handlers, which the JDK would otherwise remove as soon as the JVM begins to exit. */
  public static final class NoResetLogManager extends LogManager {
    public NoResetLogManager() {}

    @Override
    public void reset() {}
  }

  private static final class StandardOutput extends Handler {
    private final LineFormatter formatter = new LineFormatter(ZoneId.systemDefault());
    volatile boolean asJson;

    @Override
    public void publish(LogRecord event) {
      if (!isLoggable(event)) {
        return;
      }
      // Always write UTF-8: a service often has no locale, and names would turn into "?".
      System.out.writeBytes(
          (asJson ? formatter.json(event) : formatter.format(event)).getBytes(UTF_8));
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
