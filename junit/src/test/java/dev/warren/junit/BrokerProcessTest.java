package dev.warren.junit;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerProcessTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  /** A test's JVM that never closes its broker. */
  static final class Doomed {
    public static void main(String[] args) throws IOException {
      System.out.println(BrokerProcess.start(new BrokerFiles(List.of(), null)).broker().port());
      System.in.transferTo(System.out);
    }

    private Doomed() {}
  }

  @Test
  void leavesNothingWhenTheTestsJvmIsKilled(@TempDir Path parent) throws Exception {
    Path temporary = Files.createDirectory(parent.resolve("it's #1"));
    Process test =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-Djava.io.tmpdir=" + temporary,
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Doomed.class.getName())
            .start();
    int port;
    try {
      port = Integer.parseInt(test.inputReader().readLine());
      new Socket(LOOPBACK, port).close();
      assertThat(temporary).isNotEmptyDirectory();
    } finally {
      test.toHandle().destroyForcibly();
    }
    await().atMost(1, MINUTES).untilAsserted(() -> assertThat(temporary).isEmptyDirectory());
    await()
        .atMost(1, MINUTES)
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> new Socket(LOOPBACK, port).close())
                    .isInstanceOf(ConnectException.class));
  }

  @Test
  void saysWhyTheBrokerDidNotStart() {
    assertThatThrownBy(() -> BrokerProcess.start(new BrokerFiles(List.of("hearbeat = 1"), null)))
        .hasMessageContaining("warren.conf:1: hearbeat is not a setting");
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"listeners.tcp.1", "management.tcp.port", "default_user", "log.console.level"})
  void refusesASettingThatWouldMakeTheAddressWrong(String key) {
    assertThatThrownBy(() -> new BrokerFiles(List.of("heartbeat = 1", " " + key + " = 1"), null))
        .hasMessageContaining("sets " + key + " itself");
  }

  @Test
  void findsDefinitionsOnTheClassPathOrInAFile() throws IOException {
    ClassLoader resources = getClass().getClassLoader();
    assertThat(BrokerFiles.find("/hr.json", resources))
        .isEqualTo(BrokerFiles.find("src/test/resources/hr.json", resources));
    assertThatThrownBy(() -> BrokerFiles.find("rh.json", resources))
        .hasMessageContaining("rh.json are neither on the class path nor at");
  }
}
