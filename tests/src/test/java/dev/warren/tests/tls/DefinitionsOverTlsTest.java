package dev.warren.tests.tls;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class DefinitionsOverTlsTest {
  private static final byte[] DEFINITIONS =
      "{\"users\": [{\"name\": \"ann\", \"password\": \"pw\", \"tags\": \"management\"}]}"
          .getBytes(StandardCharsets.UTF_8);

  @Test
  void theyComeOnlyFromATrustedServerAndNotAgainAfterAReset(
      WarrenProcess warren, @TempDir Path directory) throws Exception {
    Identity root = Identity.root("CN=Root");
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(root.issue("CN=server").keyManagers(), null, null);
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    server.createContext(
        "/d.json",
        exchange -> {
          boolean known =
              "Basic dTpodW50ZXIy".equals(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.sendResponseHeaders(known ? 200 : 401, DEFINITIONS.length);
          exchange.getResponseBody().write(DEFINITIONS);
          exchange.close();
        });
    server.start();
    try {
      warren.withSettings(
          "prevent_startup_if_node_was_reset = true",
          "definitions.import_backend = https",
          "definitions.https.url = https://u:hunter2@127.0.0.1:"
              + server.getAddress().getPort()
              + "/d.json?token=hunter2");
      assertThat(warren.launch().awaitExit()).isOne();
      assertThat(warren.output()).contains("certification path").doesNotContain("hunter2");

      Path authority = Files.writeString(directory.resolve("ca.pem"), root.certificatePem());
      warren.withSettings("definitions.tls.cacertfile = " + authority).start();
      warren.api().as("ann", "pw").get("/api/whoami").expect(200);
      assertThat(warren.terminate()).isZero();
      assertThat(warren.output()).doesNotContain("hunter2");

      Path emptied = Files.createDirectory(directory.resolve("emptied"));
      String marker = "node_initialized.marker";
      Files.copy(warren.dataDirectory().resolve(marker), emptied.resolve(marker));
      assertThat(warren.withDataDirectory(emptied).launch().awaitExit()).isOne();
      assertThat(warren.output()).contains("has run before");
    } finally {
      server.stop(0);
    }
  }
}
