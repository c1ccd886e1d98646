package dev.warren.tests.tls;

import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.rabbitmq.client.ConnectionFactory;
import com.sun.net.httpserver.HttpServer;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class RevocationListTest extends OverTls {
  @Test
  void listsInADirectoryHoldForEveryPortAndForResumedSessions(@TempDir Path lists)
      throws Exception {
    Identity good = root.issue("CN=good");
    Identity leaver = root.issue("CN=leaver");
    Identity fallen = root.intermediate("CN=Fallen");
    Identity lapsed = root.intermediate("CN=Lapsed");
    Path list =
        Files.writeString(
            lists.resolve("root.crl"),
            "\uFEFF" + Identity.pem(root.revoke(1, fallen)).replace("\n", " \r\n"));
    Files.write(lists.resolve("1a2b3c4d.r0"), fallen.revoke(1).getEncoded());
    Files.write(lists.resolve("lapsed.crl"), lapsed.revoke(-1).getEncoded());
    Files.write(
        lists.resolve("namesake.crl"), Identity.root("CN=Root").revoke(1, good).getEncoded());
    Files.writeString(lists.resolve("1a2b3c4d.0"), root.certificatePem());
    int metricsPort = WarrenProcess.freePort();
    warren
        .withSettings(
            "ssl_options.verify = verify_peer",
            "ssl_options.crl_check = true",
            "ssl_options.crl_sources.0 = dir",
            "ssl_options.crl_sources.0.path = " + lists,
            "prometheus.ssl.port = " + metricsPort,
            "prometheus.ssl.certfile = " + certFile,
            "prometheus.ssl.keyfile = " + keyFile,
            "prometheus.ssl.cacertfile = " + caFile,
            "prometheus.ssl.verify = verify_peer")
        .start();

    ConnectionFactory resuming = client(leaver);
    resuming.newConnection().close();
    assertThat(scrape(leaver, metricsPort)).contains("rabbitmq_");
    assertRefused(client(fallen.issue("CN=child")), "the certificate of CN=Fallen is revoked");
    assertRefused(client(lapsed.issue("CN=child")), "no current revocation list of CN=Lapsed");

    Files.write(list, root.revoke(1, leaver).getEncoded());
    eventually(() -> assertThatIOException().isThrownBy(() -> scrape(leaver, metricsPort)));
    eventually(
        () -> assertThatIOException().isThrownBy(() -> client(leaver).newConnection().close()));
    assertRefused(resuming, "the certificate of CN=leaver is revoked");

    Files.writeString(list, "damaged");
    eventually(() -> assertThat(warren.output()).contains("Keeping the revocation lists"));
    client(good).newConnection().close();
    assertRefused(client(leaver), "is revoked");
  }

  @Test
  void listsAreFetchedOnceFromTheAddressInACertificate() throws Exception {
    HttpServer authority =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String url = "http://127.0.0.1:" + authority.getAddress().getPort();
    Identity leaver = root.issueListedAt("CN=leaver", url + "/root.crl");
    byte[] list = root.revoke(1, leaver).getEncoded();
    AtomicInteger fetches = new AtomicInteger();
    authority.createContext(
        "/root.crl",
        exchange -> {
          fetches.incrementAndGet();
          exchange.sendResponseHeaders(200, list.length);
          exchange.getResponseBody().write(list);
          exchange.close();
        });
    authority.start();
    try {
      warren
          .withSettings(
              "ssl_options.verify = verify_peer",
              "ssl_options.crl_check = peer",
              "ssl_options.crl_sources.0 = http")
          .start();

      assertRefused(
          client(Identity.root("CN=Root").issueListedAt("CN=stranger", url + "/root.crl")),
          "handshake failed");
      assertThat(fetches).hasValue(0);
      client(root.issueListedAt("CN=good", url + "/root.crl")).newConnection().close();
      assertRefused(client(leaver), "the certificate of CN=leaver is revoked");
      assertThat(fetches).hasValue(1);
      assertRefused(
          client(root.issueListedAt("CN=unknown", url + "/gone.crl")),
          "no current revocation list");
    } finally {
      authority.stop(0);
    }
  }

  private void assertRefused(ConnectionFactory client, String logged) {
    assertThatIOException().isThrownBy(client::newConnection);
    eventually(() -> assertThat(warren.output()).contains(logged));
  }

  private String scrape(Identity identity, int metricsPort) throws Exception {
    try (Socket socket =
        context(identity).getSocketFactory().createSocket("127.0.0.1", metricsPort)) {
      socket
          .getOutputStream()
          .write(
              "GET /metrics HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n"
                  .getBytes(UTF_8));
      String answer = new String(socket.getInputStream().readAllBytes(), UTF_8);
      if (answer.isEmpty()) {
        throw new IOException("closed without an answer");
      }
      return answer;
    }
  }
}
