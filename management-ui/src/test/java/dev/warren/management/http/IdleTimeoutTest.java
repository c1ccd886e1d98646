package dev.warren.management.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class IdleTimeoutTest {
  private static final Duration LIMIT = Duration.ofSeconds(2);

  @Test
  void slowWorkIsAnsweredWhileSilentAndStalledClientsAreDropped() throws IOException {
    try (HttpRuntime runtime = new HttpRuntime()) {
      int port =
          runtime.listen(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
              null,
              new PortOptions(10, LIMIT, false, false),
              request -> answerLate(runtime, request));
      // The first request loads classes, which on a busy machine could itself outlast the limit.
      try (Socket first =
          sending(port, "GET /now HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n")) {
        first.getInputStream().readAllBytes();
      }
      try (Socket waiting = sending(port, "DELETE / HTTP/1.1\r\nhost: a\r\n\r\n");
          Socket silent = sending(port, "");
          Socket inHeaders = sending(port, "PUT / HTTP/1.1\r\nhos");
          Socket inBody =
              sending(port, "PUT / HTTP/1.1\r\nhost: a\r\ncontent-length: 9\r\n\r\nhalf")) {
        assertThat(untilClosed(silent)).isEmpty();
        assertThat(untilClosed(inHeaders)).isEmpty();
        assertThat(untilClosed(inBody)).isEmpty();
        assertThat(untilClosed(waiting)).startsWith("HTTP/1.1 200").endsWith("at last");
      }
    }
  }

  private static void answerLate(HttpRuntime runtime, HttpServerRequest request) {
    long delayMs = request.uri().equals("/now") ? 1 : LIMIT.toMillis() * 3 / 2;
    request.endHandler(
        end -> runtime.vertx().setTimer(delayMs, timer -> request.response().end("at last")));
  }

  private static Socket sending(int port, String text) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(30_000);
    socket.getOutputStream().write(text.getBytes(US_ASCII));
    return socket;
  }

  private static String untilClosed(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), US_ASCII);
  }
}
