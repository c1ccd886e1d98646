package dev.warren.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpCallsTest {
  private final AtomicInteger unanswered = new AtomicInteger();
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/silent",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          unanswered.incrementAndGet();
          exchange.close();
        });
    server.createContext(
        "/refusing",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(401, 0);
          exchange.getResponseBody().write("the reason".getBytes(UTF_8));
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private HttpCalls.Response call(String method, String path, String body) throws Exception {
    URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
    return new HttpCalls(null, Duration.ofSeconds(30)).call(method, uri, Map.of(), body);
  }

  @ParameterizedTest
  @CsvSource({"DELETE,", "PUT,{}", "POST,{}"})
  void aChangeWhoseAnswerIsLostIsNotSentAgain(String method, String body) {
    assertThatThrownBy(() -> call(method, "/silent", body)).hasCauseInstanceOf(IOException.class);
    assertThat(unanswered).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({"GET,", "DELETE,", "PUT,{}"})
  void aRefusalKeepsItsReason(String method, String body) throws Exception {
    HttpCalls.Response response = call(method, "/refusing", body);
    assertThat(response.status()).isEqualTo(401);
    assertThat(response.body()).asString(UTF_8).isEqualTo("the reason");
  }
}
