package dev.warren.junit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** A broker in a JVM and a directory of its own, which {@code supervise.sh} does away with. */
final class BrokerProcess implements AutoCloseable {
  private static final int START_MINUTES = 2;

  /** A short life favours the quick compiler, and a killed JVM leaves its counters' file behind. */
  private static final String JVM_FLAGS = "-XX:TieredStopAtLevel=1 -XX:-UsePerfData ";

  /** Their agents, debug ports and collectors are meant for the test's JVM. */
  private static final List<String> TEST_JVM_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private final Process supervisor;
  private final WarrenBroker broker;

  private BrokerProcess(Process supervisor, WarrenBroker broker) {
    this.supervisor = supervisor;
    this.broker = broker;
  }

  static BrokerProcess start(BrokerFiles files) throws IOException {
    Path directory = Files.createTempDirectory("warren-junit-").toAbsolutePath();
    Process supervisor = supervise(directory);
    try {
      files.writeTo(directory);
      supervisor.getOutputStream().write('\n');
      supervisor.getOutputStream().flush();
      return new BrokerProcess(supervisor, awaitStart(supervisor));
    } catch (IOException | RuntimeException e) {
      stop(supervisor);
      throw e;
    }
  }

  private static Process supervise(Path directory) throws IOException {
    var command = new ProcessBuilder("/bin/sh", "-c", BrokerFiles.text("supervise.sh"));
    Map<String, String> environment = command.environment();
    TEST_JVM_VARIABLES.forEach(environment::remove);
    // A build may set these for a RabbitMQ container, and the tests are promised guest.
    environment.keySet().removeIf(name -> name.startsWith("RABBITMQ_DEFAULT_"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("WARREN_TEST_DIR", directory.toString());
    environment.put("WARREN_NO_REHEARSAL", "1");
    environment.merge("WARREN_JAVA_OPTS", JVM_FLAGS, (given, ours) -> ours + given);
    try {
      return command.redirectErrorStream(true).start();
    } catch (IOException e) {
      Files.delete(directory);
      throw new IOException("Warren needs Linux or macOS: " + e.getMessage(), e);
    }
  }

  private static WarrenBroker awaitStart(Process supervisor) throws IOException {
    var log = new BrokerLog();
    var reader = new Thread(() -> log.follow(supervisor.inputReader(UTF_8)), "warren-log");
    reader.setDaemon(true);
    reader.start();
    try {
      return log.started().get(START_MINUTES, MINUTES);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("Warren did not start:\n" + log.text(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while Warren started");
    }
  }

  WarrenBroker broker() {
    return broker;
  }

  /** Returns once the process and its files are gone. */
  @Override
  public void close() throws IOException {
    stop(supervisor);
  }

  private static void stop(Process supervisor) throws IOException {
    supervisor.getOutputStream().close();
    supervisor.onExit().join();
  }
}
