package dev.warren.tests.tls;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WarrenOnly
class HttpsTest extends OverTls {
  private final int httpsPort = WarrenProcess.freePort();

  @BeforeEach
  void askForHttps() {
    warren.withSettings(
        "management.ssl.ip = 127.0.0.1",
        "management.ssl.port = " + httpsPort,
        "management.ssl.certfile = " + certFile,
        "management.ssl.keyfile = " + keyFile);
  }

  private HttpResponse<String> logIn(String scheme, @Nullable Identity identity) throws Exception {
    return HttpClient.newBuilder()
        .sslContext(context(identity))
        .build()
        .send(
            HttpRequest.newBuilder(URI.create(scheme + "://127.0.0.1:" + httpsPort + "/api/login"))
                .timeout(Waiting.PATIENCE)
                .POST(
                    HttpRequest.BodyPublishers.ofString(
                        "{\"username\":\"guest\",\"password\":\"guest\"}"))
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void servesOnlyTlsThereAndTakesUpARenewedCertificate() throws Exception {
    warren.start();
    HttpResponse<String> login = logIn("https", null);
    assertThat(login.body()).contains("administrator");
    assertThat(login.headers().firstValue("set-cookie").orElseThrow()).contains("Secure");
    assertThatIOException().isThrownBy(() -> logIn("http", null));

    Identity renewed = root.issue("CN=renewed");
    install(renewed);
    eventually(
        () -> {
          SSLSession session = logIn("https", null).sslSession().orElseThrow();
          assertThat(session.getPeerCertificates()[0]).isEqualTo(renewed.certificate());
        });
    assertThat(warren.terminate()).isZero();
    assertThat(warren.output()).doesNotContain("[error]");
  }

  @Test
  void mayAskClientsForACertificate() throws Exception {
    warren
        .withSettings(
            "management.ssl.verify = verify_peer", "management.ssl.cacertfile = " + caFile)
        .start();
    assertThatIOException().isThrownBy(() -> logIn("https", null));
    assertThat(logIn("https", root.issue("CN=operator")).statusCode()).isEqualTo(200);
  }

  @Test
  void aMissingFileIsNamedByItsOwnKey() throws Exception {
    warren.withSettings("management.ssl.keyfile = " + keyFile + ".gone");
    assertThat(warren.launch().awaitExit()).isOne();
    assertThat(warren.output()).contains("management.ssl.keyfile", "does not exist");
  }
}
