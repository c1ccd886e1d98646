package dev.warren.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.concurrent.TimeoutException;

/** The ways into one Warren: AMQP and HTTP. */
record Site(String name, int amqpPort, int httpPort) {
  static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  static final String HOST = LOOPBACK.getHostAddress();
  private static final String ADMINISTRATOR = "guest";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  String url() {
    return "http://" + HOST + ":" + httpPort;
  }

  Channel channel(String user) throws IOException, TimeoutException {
    var factory = new ConnectionFactory();
    factory.setHost(HOST);
    factory.setPort(amqpPort);
    factory.setUsername(user);
    factory.setPassword(password(user));
    return factory.newConnection(user).createChannel();
  }

  /** Calls the management API. */
  JsonNode api(String method, String path, String body) throws IOException, InterruptedException {
    return JSON.readTree(request(ADMINISTRATOR, method, "/api" + path, body).body());
  }

  /** Whether a probe crosses this site's links and comes back. */
  boolean isLinked() throws IOException, InterruptedException {
    try {
      return send(ADMINISTRATOR, "GET", "/api/health/checks/mesh", "").statusCode() == 200;
    } catch (ConnectException stillStarting) {
      return false;
    }
  }

  HttpResponse<String> request(String user, String method, String path, String body)
      throws IOException, InterruptedException {
    HttpResponse<String> answer = send(user, method, path, body);
    if (answer.statusCode() >= 300) {
      throw new IOException(answer + " " + answer.body());
    }
    return answer;
  }

  private HttpResponse<String> send(String user, String method, String path, String body)
      throws IOException, InterruptedException {
    byte[] login = (user + ":" + password(user)).getBytes(UTF_8);
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(url() + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header("authorization", "Basic " + Base64.getEncoder().encodeToString(login))
            .header("content-type", "application/json")
            .timeout(Checks.PATIENCE)
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static String password(String user) {
    return user.equals(ADMINISTRATOR) ? "guest" : user + "-secret";
  }
}
