package dev.warren.launcher;

import dev.warren.cli.terminal.Signals;
import dev.warren.concurrent.Futures;
import dev.warren.storage.PrivateFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "dev-cluster",
    description = "Run a cluster of three on this machine, to try it out.")
final class DevClusterCommand implements Callable<Integer> {
  private static final int NODES = 3;
  private static final int MANAGEMENT_PORT_OFFSET = 10_000;
  private static final int METRICS_PORT_OFFSET = 10_020;
  private static final int CLUSTER_PORT_OFFSET = 20_000;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where the nodes' settings and data are kept (default: ./${DEFAULT-VALUE}).")
  private Path dataDir = Path.of("data", "dev-cluster");

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description =
          "The first of three AMQP ports (default: ${DEFAULT-VALUE}). The console's are 10000 higher, those for metrics 10020, and the cluster's own 20000.")
  private int port = 5672;

  @Option(
      names = "--key-file",
      paramLabel = "FILE",
      description = "Encrypt the nodes' data with this key.")
  private @Nullable Path keyFile;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Process> nodes = new CopyOnWriteArrayList<>();
    CountDownLatch stop = new CountDownLatch(1);
    Signals.handle(stop::countDown, "TERM", "INT", "HUP");
    AtomicBoolean failed = new AtomicBoolean();
    try {
      String secret = UUID.randomUUID().toString();
      for (int number = 1; number <= NODES; number++) {
        Process node = start(number, secret);
        nodes.add(node);
        // Killing a node is part of trying a cluster out, so only an error exit stops the others.
        Futures.logFailure(
            node.onExit()
                .thenRun(
                    () -> {
                      failed.compareAndSet(false, node.exitValue() == ExitCode.SOFTWARE);
                      if (failed.get() || nodes.stream().noneMatch(Process::isAlive)) {
                        stop.countDown();
                      }
                    }),
            "watch a node");
      }
      stop.await();
    } finally {
      // Process.destroy would also close their output before its last lines are read.
      nodes.forEach(node -> node.toHandle().destroy());
      nodes.forEach(node -> node.onExit().join());
    }
    return failed.get() ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private Process start(int number, String secret) throws IOException {
    String name = "n" + number;
    Path directory = dataDir.resolve(name);
    Path settings = directory.resolve("warren.conf");
    PrivateFiles.createDirectories(directory);
    try (FileChannel file = PrivateFiles.create(settings)) {
      file.write(StandardCharsets.UTF_8.encode(settings(number, secret)));
    }
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-jar", System.getProperty("java.class.path"), "serve"));
    command.addAll(
        List.of(
            "--config", settings.toString(), "--data-dir", directory.resolve("data").toString()));
    Process node = new ProcessBuilder(command).redirectErrorStream(true).start();
    System.out.printf(
        "Node %s is process %d, with its settings and data in %s%n", name, node.pid(), directory);
    BufferedReader output = node.inputReader(StandardCharsets.UTF_8);
    new Thread(
            () -> output.lines().forEach(line -> System.out.println(name + " | " + line)),
            "warren-output-" + name)
        .start();
    return node;
  }

  private String settings(int number, String secret) {
    List<String> lines = new ArrayList<>();
    lines.add("node.name = n" + number);
    lines.add("listeners.tcp.1 = 127.0.0.1:" + (port + number - 1));
    lines.add("management.tcp.ip = 127.0.0.1");
    lines.add("management.tcp.port = " + (port + MANAGEMENT_PORT_OFFSET + number - 1));
    lines.add("prometheus.tcp.port = " + (port + METRICS_PORT_OFFSET + number - 1));
    lines.add("cluster.secret = " + secret);
    if (keyFile != null) {
      lines.add("storage.encryption.key_file = " + keyFile.toAbsolutePath());
    }
    for (int other = 1; other <= NODES; other++) {
      lines.add(
          "cluster.nodes.n" + other + " = 127.0.0.1:" + (port + CLUSTER_PORT_OFFSET + other - 1));
    }
    return String.join("\n", lines) + "\n";
  }
}
