package dev.warren.cli.api;

import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import java.util.concurrent.FutureTask;

/** Loads the classes that an API call needs on another core, while the command line is parsed. */
public final class Preloading {
  private Preloading() {}

  /** A failure stays in its task, since the command will meet it too and report it. */
  public static void start() {
    Thread thread = new Thread(new FutureTask<>(Preloading::load), "warren-preloading");
    thread.setDaemon(true);
    thread.start();
  }

  private static Object load() throws IOException {
    Json.parse("a sample", "{\"a\": [1, 0.5]}");
    NodeSettings.provided().read(Optional.empty());
    // This does not connect.
    return URI.create("http://localhost").toURL().openConnection();
  }
}
