package dev.warren.tests.lifecycle;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the container image's scripts as plain processes, with its files in a temporary directory.
 */
@WarrenOnly
@EnabledOnOs(OS.LINUX)
class ImageTest {
  private static final Path SCRIPTS =
      Path.of("../distribution/src/image").toAbsolutePath().normalize();

  private final Map<String, String> environment = new HashMap<>();

  @TempDir Path root;
  private @Nullable Process container;

  @BeforeEach
  void buildImage() throws IOException {
    Path bin = Files.createDirectory(root.resolve("bin"));
    for (String tool : List.of("warren", "rabbitmqctl", "rabbitmq-diagnostics")) {
      Files.createSymbolicLink(bin.resolve(tool), Path.of(WarrenProcess.SCRIPT).toAbsolutePath());
    }
    // A test cannot mount anything, so a marker file stands for a volume.
    script("bin/mountpoint", "[ -e \"$2/.volume\" ]");
    environment.putAll(
        Map.of(
            "PATH",
            SCRIPTS + ":" + bin + ":" + System.getenv("PATH"),
            "WARREN_IMAGE_ROOT",
            root.toString(),
            "WARREN_KEEP_ROOT",
            "1",
            "WARREN_OPERATOR_FILE",
            root + "/tmp/warren/operator"));
  }

  @AfterEach
  void stop() {
    if (container != null) {
      container.destroyForcibly().onExit().join();
    }
  }

  @Test
  void startsFromRabbitMqsFilesAndItsToolsNeedNoLogin() throws Exception {
    int port = WarrenProcess.freePort();
    write("var/lib/rabbitmq/.volume", "");
    write("etc/rabbitmq/custom.conf", "management.tcp.listener = none\r\nchannel_max = 10\r\n");
    write("etc/rabbitmq/conf.d/20.conf", "prometheus.tcp.listener = none\nchannel_max = 20\n");
    write("etc/rabbitmq/advanced.config", "[{rabbit, [{frame_max, 8192}]}].");
    environment.putAll(
        Map.of(
            "RABBITMQ_CONFIG_FILE", root + "/etc/rabbitmq/custom",
            "RABBITMQ_NODENAME", "rabbit@mq",
            "RABBITMQ_NODE_IP_ADDRESS", "127.0.0.1",
            "RABBITMQ_NODE_PORT", Integer.toString(port),
            "RABBITMQ_DEFAULT_USER", "ann",
            "RABBITMQ_DEFAULT_PASS", "it's #1 $(secret)",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+S 2:2 -rabbit heartbeat 17 -kernel a b"));
    exec("warren-probe", "alive").expect(0);
    exec("warren-probe", "ready").expect(1);

    Path log = root.resolve("log");
    container =
        command("docker-entrypoint.sh", "rabbitmq-server")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    eventually()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(log).content().contains("Server startup complete"));

    assertThat(root.resolve("var/lib/rabbitmq/mnesia/warren/lock")).exists();
    exec("warren-probe", "ready").expect(0);
    var factory = new ConnectionFactory();
    factory.setUri("amqp://127.0.0.1:" + port);
    factory.setUsername("ann");
    factory.setPassword("it's #1 $(secret)");
    try (Connection client = factory.newConnection()) {
      assertThat(List.of(client.getChannelMax(), client.getFrameMax(), client.getHeartbeat()))
          .containsExactly(20, 8192, 17);
      client.createChannel().queueDeclare("q", true, false, false, null);
    }
    assertThat(exec("rabbitmq-diagnostics", "-q", "check_running").expect(0).out())
        .isEqualTo("RabbitMQ on node rabbit@mq is fully booted and running\n");
    exec("rabbitmqctl", "authenticate_user", "ann", "wrong").expect(65);
    exec("rabbitmqctl", "delete_user", "ann").expect(0);
    exec("rabbitmqctl", "delete_queue", "q").expect(0);

    Path operatorFile = root.resolve("tmp/warren/operator");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(operatorFile)))
        .isEqualTo("rw-------");
    Api stranger =
        new Api(
            URI.create(
                "http://127.0.0.1:"
                    + URI.create(Files.readString(operatorFile).strip()).getPort()));
    stranger.get("/api/whoami").expect(401);
    stranger.anonymous().get("/api/auth").expect(401);

    exec("rabbitmqctl", "drain").expect(0);
    assertThat(exec("warren-probe", "ready").expect(1).out()).contains("failed");
    exec("warren-probe", "alive").expect(0);
    container.destroy();
    assertThat(container.onExit().join().exitValue()).isZero();
    assertThat(operatorFile).doesNotExist();
  }

  @Test
  void letsGuestInFromOutsideOnlyWithAPasswordThatWasGiven() throws Exception {
    String open = "loopback_users.guest = false";
    assertThat(settingsOfAStart()).doesNotContain(open);
    write("var/lib/warren/lock", "");

    environment.put("RABBITMQ_DEFAULT_PASS", "came too late");
    assertThat(settingsOfAStart()).doesNotContain(open);
    environment.put("RABBITMQ_DEFAULT_PASS", "guest");
    assertThat(settingsOfAStart()).contains(open);
  }

  @Test
  void refusesWhatItWouldBeUnsafeToPassOver() throws Exception {
    write("var/lib/rabbitmq/.volume", "");
    write("var/lib/rabbitmq/mnesia/rabbit@old/msg_stores/file", "");
    assertThat(exec("rabbitmq-server").expect(1).err()).contains("holds RabbitMQ's data");

    environment.put("WARREN_IGNORE_RABBITMQ_DATA", "1");
    environment.put("RABBITMQ_CONFIG_FILE", root + "/missing");
    assertThat(exec("rabbitmq-server").expect(1).err()).contains("cannot find the settings file");

    environment.put("RABBITMQ_SSL_CERTFILE", "server.pem");
    assertThat(exec("rabbitmq-server").expect(1).err()).contains("RABBITMQ_SSL_CERTFILE");
  }

  @Test
  void givesRabbitmqadminThePasswordOnlyForThisNode() throws Exception {
    script(
        "usr/local/libexec/rabbitmqadmin",
        "echo \"$RABBITMQADMIN_USERNAME:$RABBITMQADMIN_PASSWORD\"");
    environment.putAll(
        Map.of(
            "HOME",
            root.toString(),
            "RABBITMQ_DEFAULT_USER",
            "ann",
            "RABBITMQ_DEFAULT_PASS",
            "hush"));

    assertThat(exec("rabbitmqadmin", "list", "queues").out()).isEqualTo("ann:hush\n");
    assertThat(exec("rabbitmqadmin", "--host=other", "list", "queues").out()).isEqualTo(":\n");
  }

  /** Runs the entry point with a stand-in for Warren, which prints the settings file. */
  private String settingsOfAStart() throws Exception {
    script("bin/warren", "cat \"$3\"");
    return exec("docker-entrypoint.sh", "rabbitmq-server").expect(0).out();
  }

  private Path write(String name, String text) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    // A link must be replaced, and not written through.
    Files.deleteIfExists(file);
    return Files.writeString(file, text);
  }

  private void script(String name, String line) throws IOException {
    Files.setPosixFilePermissions(
        write(name, "#!/bin/sh\n" + line + "\n"), PosixFilePermissions.fromString("rwx------"));
  }

  private ProcessBuilder command(String... words) {
    var builder = new ProcessBuilder("env");
    builder.command().addAll(List.of(words));
    builder.environment().putAll(environment);
    return builder;
  }

  private Cli.Result exec(String... words) throws Exception {
    return new Cli().run(command(words));
  }
}
