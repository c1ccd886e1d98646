package dev.warren.tests.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

@WarrenOnly
class CommandLineOverTlsTest extends OverTls {
  @Test
  void trustsOnlyWhatItIsToldToAndChecksTheKeyBeforeARestart() throws Exception {
    int https = WarrenProcess.freePort();
    warren
        .withSettings(
            "management.ssl.ip = 127.0.0.1",
            "management.ssl.port = " + https,
            "management.ssl.certfile = " + certFile,
            "management.ssl.keyfile = " + keyFile)
        .start();
    Cli cli = new Cli().with("WARREN_URL", "https://127.0.0.1:" + https);
    String settings = warren.settingsFile().toString();

    assertThat(cli.run("users").expect(5).err()).contains("--cacert");
    assertThat(cli.ok("users", "--cacert", caFile.toString())).contains("guest");
    assertThat(cli.ok("users", "--config", settings)).contains("guest");

    Files.writeString(keyFile, root.issue("CN=other").keyPem());
    assertThat(cli.run("check-config", "--config", settings).expect(1).err())
        .contains(keyFile.toString());
  }
}
