package dev.warren.tests.definitions;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@WarrenOnly
class BootImportTest {
  private static final String ACCESS =
      """
      {"users": [{"name": "ann", "password": "ann-pw"}], "vhosts": [{"name": "v"}],
       "permissions": [{"user": "ann", "vhost": "v", "configure": ".*", "write": ".*", "read": ".*"}]}
      """;

  @TempDir Path files;

  @ParameterizedTest
  @CsvSource({
    "definitions-3.13.json, definitions.local.path",
    "definitions-4.2.json, load_definitions"
  })
  void rabbitMqsExportWorks(String sample, String key, WarrenProcess warren) throws Exception {
    Files.createDirectory(warren.dataDirectory());
    Files.setPosixFilePermissions(
        warren.dataDirectory(), PosixFilePermissions.fromString("rwxr-xr-x"));
    warren.withSettings(key + " = " + Samples.file(sample), "log.console.level = debug").start();

    try (Connection hr = Samples.connect(warren, "hr-publisher", "mdm");
        Connection payroll = Samples.connect(warren, "payroll", "mdm");
        Connection md5 = Samples.connect(warren, "md5-app", "mdm");
        Connection sha512 = Samples.connect(warren, "sha512-app", "mdm")) {
      publish(hr.createChannel(), "hr.employee", "GK", PERSISTENT, "hired");
      publish(hr.createChannel(), "hr.events", "employee.left", PERSISTENT, "no region");

      Channel reading = payroll.createChannel();
      reading.basicReject(
          reading.basicGet("sub.payroll", false).getEnvelope().getDeliveryTag(), false);
      awaitReady(md5.createChannel(), "hr.dead", 1);
      assertThat(drain(md5.createChannel(), "sub.crm")).containsExactly("hired");
      assertThat(drain(sha512.createChannel(), "hr.unrouted")).containsExactly("no region");
      assertThat(
              Refusal.provoke(
                      reading, ch -> ch.basicPublish("hr.employee", "GK", null, new byte[0]))
                  .code())
          .isEqualTo(403);
    }
    assertThatThrownBy(() -> Samples.connect(warren, "cert-only", "mdm"))
        .isInstanceOf(AuthenticationFailureException.class);

    assertThat(warren.terminate()).isZero();
    assertThat(warren.output()).contains("cert-only").doesNotContain("-pw");
    assertClosedToOthers(warren.dataDirectory());
  }

  @Test
  void aBadEntryStopsTheStartAndNothingIsApplied(WarrenProcess warren) throws Exception {
    Files.writeString(files.resolve("1.json"), ACCESS);
    Files.writeString(
        files.resolve("2.json"), "{\"queues\": [{\"name\": \"q\", \"vhost\": \"w\"}]}");

    assertThat(warren.withSettings("load_definitions = " + files).launch().awaitExit())
        .isEqualTo(1);

    assertThat(warren.output())
        .contains("2.json: queues[0] (name 'q', vhost 'w'): no vhost 'w'")
        .doesNotContain("\tat ", "ann-pw");
    Files.delete(files.resolve("1.json"));
    Files.writeString(files.resolve("2.json"), "{}");
    warren.start();
    assertThatThrownBy(() -> Samples.connect(warren, "ann", "v"))
        .isInstanceOf(AuthenticationFailureException.class);
  }

  @Test
  void aStartAppliesOnlyWhatChangedAndNoConflictStopsIt(WarrenProcess warren) throws Exception {
    Files.writeString(files.resolve("access.json"), "\uFEFF" + ACCESS.replace("\n", "\r\n"));
    Files.writeString(
        files.resolve("a-queues.json"),
        """
        {"queues": [{"name": "kept", "vhost": "v"}, {"name": "deleted", "vhost": "v"}]}
        """);
    warren.withSettings("load_definitions = " + files).start();
    assertThatThrownBy(warren::connect)
        .as("no default user")
        .isInstanceOf(AuthenticationFailureException.class);
    try (Connection ann = Samples.connect(warren, "ann", "v")) {
      send(ann.createChannel(), "kept", "message");
      ann.createChannel().queueDelete("deleted");
    }

    warren.kill();
    try (Connection ann = Samples.connect(warren.start(), "ann", "v")) {
      assertThat(Refusal.provoke(ann.createChannel(), ch -> ch.messageCount("deleted")).code())
          .isEqualTo(404);
    }

    warren.kill();
    Files.writeString(
        files.resolve("more.json"),
        """
        {"queues": [{"name": "kept", "vhost": "v", "arguments": {"x-max-length": 0}},
                    {"name": "added", "vhost": "v"}]}
        """);
    try (Connection ann = Samples.connect(warren.start(), "ann", "v")) {
      assertThat(warren.output()).contains("Left out", "inequivalent arg 'x-max-length'");
      assertThat(ann.createChannel().messageCount("added")).isZero();
      assertThat(Refusal.provoke(ann.createChannel(), ch -> ch.messageCount("deleted")).code())
          .isEqualTo(404);
      assertThat(drain(ann.createChannel(), "kept")).containsExactly("message");
    }
  }

  @Test
  void aBrokenFileKeepsNoNodeWithMessagesDown(WarrenProcess warren) throws Exception {
    Path file = Files.writeString(files.resolve("access.json"), ACCESS);
    warren.withSettings("load_definitions = " + file).start();
    try (Connection ann = Samples.connect(warren, "ann", "v")) {
      Channel channel = ann.createChannel();
      channel.queueDeclare("kept", true, false, false, null);
      send(channel, "kept", "message");
    }

    warren.kill();
    Files.writeString(file, ACCESS.substring(0, ACCESS.length() / 2));

    try (Connection ann = Samples.connect(warren.start(), "ann", "v")) {
      assertThat(warren.output()).contains("No definitions were imported", "access.json");
      assertThat(drain(ann.createChannel(), "kept")).containsExactly("message");
    }
  }

  private static void assertClosedToOthers(Path directory) throws IOException {
    try (Stream<Path> inside = Files.list(directory)) {
      // The two files beside the journals, lock and reserve, hold no data.
      List<Path> paths = inside.filter(Files::isDirectory).toList();
      assertThat(paths).contains(directory.resolve("topology"));
      for (Path path : paths) {
        assertThat(Files.getPosixFilePermissions(path))
            .as(path.toString())
            .doesNotContain(GROUP_READ, GROUP_EXECUTE, OTHERS_READ, OTHERS_EXECUTE);
      }
    }
  }
}
