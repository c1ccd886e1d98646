package dev.warren.tests.harness;

import static dev.warren.tests.harness.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A broker that has a test class's definitions: a Warren of its own, or the broker at {@code
 * -Dbroker.uri}, which gets them through the management API at {@code -Dbroker.http}.
 */
public final class DefinedBroker implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  private final String definitions;
  private final String[] settings;
  private final List<Connection> connections = new ArrayList<>();
  private @Nullable WarrenProcess warren;
  private @Nullable Broker broker;

  /** The definitions are written with single quotes. Only Warren gets the settings. */
  public DefinedBroker(String definitions, String... settings) {
    this.settings = settings.clone();
    this.definitions = definitions.replace('\'', '"');
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    if (SharedBroker.isWarren()) {
      warren = WarrenProcesses.create();
      Path file = warren.settingsFile().resolveSibling("definitions.json");
      Files.writeString(file, definitions);
      broker =
          warren
              .withSettings(
                  Stream.concat(Stream.of("load_definitions = " + file), Stream.of(settings))
                      .toArray(String[]::new))
              .start()
              .broker();
    } else {
      broker = new Broker(URI.create(System.getProperty(SharedBroker.URI_PROPERTY)));
      upload(broker.uri().getUserInfo());
    }
  }

  private void upload(String login) throws IOException, InterruptedException {
    String api = System.getProperty("broker.http", "");
    assumeTrue(!api.isEmpty(), "needs -Dbroker.http, such as http://localhost:15672");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(api + "/api/definitions"))
            .version(HttpClient.Version.HTTP_1_1)
            .header(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(definitions))
            .build();
    var answer = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isBetween(200, 204);
  }

  /** The process, in a test that is {@link WarrenOnly}. */
  public WarrenProcess warren() {
    return Objects.requireNonNull(warren);
  }

  /** Logs in with the password {@code pw}. The connection is closed after the test. */
  public Connection connect(String user, String vhost) throws IOException, TimeoutException {
    ConnectionFactory factory = Objects.requireNonNull(broker).factory();
    factory.setUsername(user);
    factory.setPassword("pw");
    factory.setVirtualHost(vhost);
    Connection opened = factory.newConnection();
    connections.add(opened);
    return opened;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    connections.forEach(opened -> opened.abort((int) PATIENCE.toMillis()));
    connections.clear();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    if (warren != null) {
      warren.close();
    }
  }
}
