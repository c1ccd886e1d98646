package dev.warren.tests.webhooks;

import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterimAnswerTest extends WithWebhook {
  @ParameterizedTest
  @ValueSource(strings = {"100 Continue", "102 Processing", "103 Early Hints", "199 Other"})
  void onlyTheFinalAnswerCounts(String interim) throws Exception {
    List<String> posted = new CopyOnWriteArrayList<>();
    try (ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      new Thread(() -> serve(server, interim, posted)).start();
      send(channel, declare(Map.of()), "a\n", "b\n");

      hook.define("http://127.0.0.1:" + server.getLocalPort(), QUICK);

      eventually(() -> assertThat(posted).hasSizeGreaterThanOrEqualTo(3));
      assertThat(posted).containsExactly("a", "a", "b");
      hook.link().await("forwarded", 2);
    }
  }

  /** Fails the first request. The JDK's server cannot send interim answers. */
  private static void serve(ServerSocket server, String interim, List<String> posted) {
    while (!server.isClosed()) {
      try (Socket socket = server.accept()) {
        var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
          if (line.isEmpty()) {
            posted.add(in.readLine());
            String status = posted.size() == 1 ? "500 Oops" : "200 OK";
            String answers =
                ("HTTP/1.1 " + interim + "\r\n\r\n").repeat(2)
                    + "HTTP/1.1 "
                    + status
                    + "\r\ncontent-length: 0\r\n\r\n";
            socket.getOutputStream().write(answers.getBytes(UTF_8));
          }
        }
      } catch (IOException ended) {
        // The webhook may close a connection at any moment.
      }
    }
  }
}
