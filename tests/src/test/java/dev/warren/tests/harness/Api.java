package dev.warren.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.ClientParameters;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** A broker's management port, as one user. Paths begin with {@code /api}; bodies are JSON. */
public record Api(URI base, @Nullable String user, String password) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public record Reply(int status, HttpHeaders headers, String text) {
    public JsonNode json() {
      try {
        return JSON.readTree(text);
      } catch (IOException e) {
        throw new AssertionError("Not JSON: " + text, e);
      }
    }

    public Reply expect(int expected) {
      assertThat(status).as("status of %s", text).isEqualTo(expected);
      return this;
    }

    public String reason() {
      return json().path("reason").asText();
    }

    /** Empty if there is none. */
    public String header(String name) {
      return headers.firstValue(name).orElse("");
    }
  }

  public Api(URI base) {
    this(base, "guest", "guest");
  }

  public Api as(String otherUser, String itsPassword) {
    return new Api(base, otherUser, itsPassword);
  }

  public Api anonymous() {
    return new Api(base, null, "");
  }

  /** A name as one segment of a path. */
  public static String encode(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  /** RabbitMQ's own client. */
  public Client client() {
    try {
      return new Client(
          new ClientParameters().url(base + "/api/").username(user).password(password));
    } catch (MalformedURLException | URISyntaxException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** The JSON at a path, which must answer 200. */
  public JsonNode read(String path) {
    return get(path).expect(200).json();
  }

  public Reply get(String path) {
    return send("GET", path, "");
  }

  public Reply put(String path, String body) {
    return send("PUT", path, body);
  }

  public Reply post(String path, String body) {
    return send("POST", path, body);
  }

  public Reply delete(String path) {
    return send("DELETE", path, "");
  }

  /** Sends any request, with more headers as names and values in turn. */
  public Reply send(String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .timeout(Duration.ofMinutes(1))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (user != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    HttpResponse<String> response =
        HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    return new Reply(response.statusCode(), response.headers(), response.body());
  }
}
