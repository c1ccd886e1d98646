package dev.warren.tests.api;

import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Waiting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;

/** A test of REST messaging, with a queue {@code q} and a user {@code app} who has no tag. */
abstract class MessagingTest extends ApiTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final String root = "/messaging/" + v;
  final String q = root + "/queues/q";
  Api app;

  @BeforeEach
  final void makeQueueAndUser() throws Exception {
    declare("q", "{}");
    app = user("", ".*");
  }

  final String declare(String name, String arguments) {
    api.put("/api/queues/" + v + "/" + name, json("{'durable':true,'arguments':" + arguments + "}"))
        .expect(201);
    return root + "/queues/" + name;
  }

  final Api.Reply publish(String body, String... headers) {
    return app.send("POST", q + "/messages", body, headers);
  }

  final Api.Reply consume(String query) {
    return app.post(q + "/consume?" + query, "");
  }

  final void awaitFigure(String queue, String pointer, int expected) {
    eventually(
        () ->
            assertThat(api.read("/api/queues/" + v + "/" + queue).at(pointer).asInt(-1))
                .as(pointer)
                .isEqualTo(expected));
  }

  private static String login(Api user) {
    return "Basic "
        + Base64.getEncoder().encodeToString((user.user() + ":" + user.password()).getBytes(UTF_8));
  }

  static CompletableFuture<HttpResponse<byte[]>> postBytes(
      Api user, String path, byte[] body, boolean chunked) {
    return HTTP.sendAsync(
        HttpRequest.newBuilder(URI.create(user.base() + path))
            .header("Authorization", login(user))
            .POST(
                chunked
                    ? HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body))
                    : HttpRequest.BodyPublishers.ofByteArray(body))
            .build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }

  /** Sends the head of a POST, for a client that misbehaves afterwards. */
  static Socket begin(Api user, String path, long length) throws IOException {
    var socket = new Socket(user.base().getHost(), user.base().getPort());
    socket.setSoTimeout((int) Waiting.PATIENCE.toMillis());
    String head =
        "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: %s\r\nContent-Length: %d\r\n\r\n"
            .formatted(path, login(user), length);
    socket.getOutputStream().write(head.getBytes(ISO_8859_1));
    return socket;
  }

  static String statusLine(Socket socket) throws IOException {
    return new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), ISO_8859_1);
  }
}
