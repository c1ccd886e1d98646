package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A real {@code bin/warren serve} with its own port, settings file and data directory, which all
 * stay the same across restarts. A {@link WarrenOnly} test gets one by taking it as a parameter.
 */
public final class WarrenProcess implements AutoCloseable {
  public static final String SCRIPT = System.getProperty("warren.script", "../bin/warren");
  private static final String HOST = "127.0.0.1";

  // The script builds a stale checkout before it starts the JVM.
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private final Path directory;
  private final int port = freePort();
  private final int httpPort = freePort();
  private final int metricsPort = freePort();
  private final List<String> settings = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private List<String> wrapper = List.of();
  private Path dataDirectory;
  private @Nullable Process process;
  private int launches;

  WarrenProcess(Path directory) {
    this.directory = directory;
    dataDirectory = directory.resolve("data");
    settings.add("listeners.tcp.1 = " + HOST + ":" + port);
  }

  public static int freePort() {
    return Ports.next();
  }

  /** Adds lines to the settings file, whose first line is the listener. */
  public WarrenProcess withSettings(String... lines) {
    settings.addAll(List.of(lines));
    return this;
  }

  public WarrenProcess withJavaOptions(String options) {
    environment.put(
        "WARREN_JAVA_OPTS", System.getenv().getOrDefault("WARREN_JAVA_OPTS", "") + " " + options);
    return this;
  }

  public WarrenProcess withDataDirectory(Path path) {
    dataDirectory = path;
    return this;
  }

  /** Has this command start the script. It must replace itself with it. */
  public WarrenProcess through(List<String> command) {
    wrapper = command;
    return this;
  }

  /** Starts the process and waits until its port is open. */
  public WarrenProcess start() throws IOException {
    launch();
    if (!awaitPortOrExit()) {
      fail("Warren exited with %d while starting:%n%s", process().exitValue(), output());
    }
    return this;
  }

  /** Starts the process without waiting for it. */
  public WarrenProcess launch() throws IOException {
    assertThat(isAlive()).as("already running").isFalse();
    Files.write(settingsFile(), settings);
    // Read after the settings file, so a sample's own ports stay closed.
    Files.write(
        Files.createDirectories(directory.resolve("conf.d")).resolve("harness.conf"),
        List.of(
            "management.tcp.ip = " + HOST,
            "management.tcp.port = " + httpPort,
            "prometheus.tcp.port = " + metricsPort,
            // No slow login is cut off, and no test of a refusal passes because time ran out.
            "handshake_timeout = 600000"));
    launches++;
    var builder =
        new ProcessBuilder(
            SCRIPT,
            "serve",
            "--config",
            settingsFile().toString(),
            "--data-dir",
            dataDirectory.toString());
    builder.command().addAll(0, wrapper);
    builder.environment().putAll(environment);
    process = builder.redirectErrorStream(true).redirectOutput(log(launches).toFile()).start();
    return this;
  }

  /** Returns true once the port is open, or false if the process exits first. */
  public boolean awaitPortOrExit() {
    try {
      eventually()
          .alias("Warren listens")
          .atMost(START_LIMIT)
          .until(() -> !isAlive() || portIsOpen());
    } catch (ConditionTimeoutException stuck) {
      process().destroyForcibly();
      throw stuck;
    }
    return isAlive();
  }

  /** Waits for the process to end by itself and returns its exit status. */
  public int awaitExit() {
    eventually().alias("Warren exits").atMost(START_LIMIT).until(() -> !isAlive());
    return process().exitValue();
  }

  /** Sends SIGTERM and returns the exit status. */
  public int terminate() {
    assertRunning();
    process().destroy();
    return awaitExit();
  }

  /** Sends SIGKILL and waits until the process is gone. */
  public void kill() {
    assertRunning();
    process().destroyForcibly().onExit().join();
  }

  /** Sends a signal, such as {@code STOP} or {@code CONT}. */
  public void signal(String name) throws IOException {
    assertRunning();
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start();
    assertThat(kill.onExit().join().exitValue()).isZero();
  }

  /** Deletes the data directory of a stopped process. */
  public void wipe() throws IOException {
    delete(dataDirectory);
  }

  public boolean isAlive() {
    return process != null && process.isAlive();
  }

  public long pid() {
    return process().pid();
  }

  public int port() {
    return port;
  }

  /** The management API, as guest. */
  public Api api() {
    return new Api(URI.create("http://" + HOST + ":" + httpPort));
  }

  /** The port for Prometheus. */
  public Api metrics() {
    return new Api(URI.create("http://" + HOST + ":" + metricsPort)).anonymous();
  }

  public Path settingsFile() {
    return directory.resolve("warren.conf");
  }

  public Path dataDirectory() {
    return dataDirectory;
  }

  public Broker broker() {
    return new Broker(URI.create("amqp://guest:guest@" + HOST + ":" + port));
  }

  public Connection connect() throws IOException, TimeoutException {
    return broker().connect();
  }

  /** Standard output and standard error of the latest launch. */
  public String output() throws IOException {
    return Files.readString(log(launches));
  }

  void printEveryOutput() throws IOException {
    for (int launch = 1; launch <= launches; launch++) {
      System.err.printf(
          "Warren on port %d, launch %d:%n%s", port, launch, Files.readString(log(launch)));
    }
  }

  /** Kills the process if it still runs, and deletes its files. */
  @Override
  public void close() throws IOException {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
    delete(directory);
  }

  private static void delete(Path tree) throws IOException {
    try (Stream<Path> paths = Files.walk(tree)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private void assertRunning() {
    assertThat(isAlive()).as("Warren is running").isTrue();
  }

  private boolean portIsOpen() {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }

  private Path log(int launch) {
    return directory.resolve("output-" + launch + ".log");
  }

  private Process process() {
    if (process == null) {
      throw new IllegalStateException("Warren was never launched");
    }
    return process;
  }
}
