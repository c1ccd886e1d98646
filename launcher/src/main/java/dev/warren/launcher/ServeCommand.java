package dev.warren.launcher;

import dev.warren.cli.terminal.Signals;
import dev.warren.concurrent.LogEvents;
import dev.warren.launcher.settings.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.Security;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Run the broker until SIGTERM or SIGINT. SIGHUP reloads shovels.")
final class ServeCommand implements Callable<Integer> {
  private static final Logger log = LoggerFactory.getLogger(ServeCommand.class);
  private static final String[] STOP_SIGNALS = {"TERM", "INT"};

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "Settings in rabbitmq.conf syntax, or Erlang terms in a .config file. conf.d/*.conf, rabbitmq.config and advanced.config beside it are read too.")
  private @Nullable Path config;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where messages and topology are kept (default: ./${DEFAULT-VALUE}).")
  private Path dataDir = Path.of("data");

  @Override
  public Integer call() throws IOException, InterruptedException {
    // The JDK's own 30 and 10 seconds would delay the return of a peer that has a new address.
    Security.setProperty("networkaddress.cache.ttl", "2");
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
    CountDownLatch stop = new CountDownLatch(1);
    Signals.handle(stop::countDown, STOP_SIGNALS);
    // A SIGHUP during the start waits for it to finish, since the files may have been read already.
    CompletableFuture<Reloader> reloading = new CompletableFuture<>();
    Signals.handle(() -> reloading.join().reload(), "HUP");

    Settings settings =
        config == null
            ? Settings.defaults(System.getenv())
            : Settings.read(config, System.getenv());
    ConsoleLog.apply(settings);
    if (!settings.ignoredKeys().isEmpty()) {
      LogEvents.of("node.settings_ignored")
          .warn(
              "Ignored, as they have no effect here: {}",
              String.join(", ", settings.ignoredKeys()));
    }

    if (settings.identity().cluster().isPresent()) {
      // A joining node may wait for ever and has confirmed nothing yet, so a signal halts it.
      Signals.handle(() -> Runtime.getRuntime().halt(ExitCode.OK), STOP_SIGNALS);
    }
    Node node = Node.start(settings, dataDir);
    Signals.handle(stop::countDown, STOP_SIGNALS);
    try (node) {
      Reloader reloader = new Reloader(config, settings, node);
      reloader.serve();
      reloading.complete(reloader);
      LogEvents.of("node.started")
          .info(
              "Warren {} started, with its data in {}", Warren.version(), dataDir.toAbsolutePath());
      announceAsRabbitMq(settings);
      stop.await();
      LogEvents.of("node.stopping").info("Stopping");
    }
    LogEvents.of("node.stopped").info("Stopped");
    return ExitCode.OK;
  }

  /** Logs the words that Testcontainers and many scripts wait for. */
  private static void announceAsRabbitMq(Settings settings) {
    StringBuilder line = new StringBuilder("Server startup complete; ready for clients");
    for (InetSocketAddress address : settings.listeners().ssl()) {
      String host = address.getAddress().isAnyLocalAddress() ? "[::]" : address.getHostString();
      line.append("; started TLS (SSL) listener on ")
          .append(host)
          .append(':')
          .append(address.getPort());
    }
    log.info("{}", line);
  }
}
