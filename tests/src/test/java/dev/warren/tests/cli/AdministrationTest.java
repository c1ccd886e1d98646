package dev.warren.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class AdministrationTest extends BrokerTest {
  @TempDir Path directory;

  @Test
  void logsInFromSettingsOrAFileAndTellsFailuresApart(WarrenProcess warren) throws Exception {
    warren.withSettings("default_user = root", "default_pass = s3cret").start();
    Cli root = new Cli().with("WARREN_CONFIG", warren.settingsFile().toString());
    Path password = Files.writeString(directory.resolve("password"), "\uFEFFpässword \r\n");
    Cli watcher =
        Cli.of(warren.api())
            .with("WARREN_USER", "watcher")
            .with("WARREN_PASSWORD_FILE", password.toString());

    root.piping("pässword\n").ok("users", "add", "watcher", "monitoring");
    assertThat(watcher.ok("status"))
        .containsPattern("Queues +\\d")
        .containsPattern("warren .*running");
    assertThat(watcher.run("vhosts", "add", "mine").expect(4).err()).contains("'watcher'");
    assertThat(root.ok("audit")).containsPattern("root .*watcher").doesNotContain("pässword");

    warren.kill();
    String withLogin = warren.api().base().toString().replace("//", "//root:s3cret@");
    assertThat(new Cli().run("status", "--url", withLogin).expect(5).err())
        .contains("cannot connect")
        .doesNotContain("s3cret");
  }

  @Test
  void importsSeveralFilesAtOnceAndExportsPrivately(Api api) throws Exception {
    Cli cli = Cli.of(api);
    String vhost = "cli-definitions";
    Path parts = Files.createDirectory(directory.resolve("parts"));
    Files.writeString(
        parts.resolve("a.json"), "\uFEFF{\"vhosts\": [{\"name\": \"cli-definitions\"}]}");
    for (String queue : new String[] {"b", "c"}) {
      Files.writeString(
          parts.resolve(queue + ".json"),
          "{\"queues\": [{\"name\": \"%s\", \"vhost\": \"%s\"}]}".formatted(queue, vhost));
    }
    Path export = directory.resolve("export.json");

    assertThat(cli.ok("definitions", "import", "--dry-run", parts.toString()))
        .containsPattern("queue +cli-definitions +c");
    api.get("/api/vhosts/" + vhost).expect(404);
    cli.ok("definitions", "import", parts.toString());
    cli.ok("definitions", "export", "--vhost", vhost, export.toString());
    api.delete("/api/vhosts/" + vhost).expect(204);

    assertThat(export).content().contains("\"name\" : \"b\"", "\"name\" : \"c\"");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(export)))
        .isEqualTo("rw-------");
  }

  @Test
  void checksSettingsAndTheDefinitionsThatTheyName() throws Exception {
    Path definitions =
        Files.writeString(directory.resolve("d.json"), "{\"vhosts\": [{\"name\": \"a\"}]}");
    String settings =
        Files.writeString(
                directory.resolve("w.conf"), "net_ticktime = 60\nload_definitions = " + definitions)
            .toString();

    assertThat(new Cli().ok("check-config", "--config", settings))
        .contains("net_ticktime", "is valid");

    Files.writeString(definitions, "{\"queues\": [{\"name\": \"q\", \"vhost\": \"b\"}]}");
    assertThat(new Cli().run("check-config", "--config", settings).expect(1).err())
        .contains("d.json: queues[0]", "no vhost 'b'");
  }
}
