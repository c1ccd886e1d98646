package dev.warren.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.warren.cli.api.CommandFailure.Kind;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * A client of a broker's HTTP API, logged in as one user. Every error is thrown as a {@link
 * CommandFailure}.
 */
public final class Api {
  private final HttpClient client;
  private final String url;
  private final String user;
  private final String authorization;
  private final Duration timeout;

  /** The warnings printed so far, so that a command with several requests prints each once. */
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  /** The {@code url} has neither a login nor a slash at its end. */
  Api(HttpClient client, String url, String user, String password, Duration timeout) {
    this.client = client;
    this.url = url;
    this.user = user;
    this.authorization =
        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    this.timeout = timeout;
  }

  public Api as(String otherUser, String password) {
    return new Api(client, url, otherUser, password, timeout);
  }

  public Duration timeout() {
    return timeout;
  }

  public JsonNode get(ApiPath path) {
    return send(path, request(path));
  }

  /** Returns empty if the API answers 404. */
  public Optional<JsonNode> find(ApiPath path) {
    return sendIfPresent(path, request(path));
  }

  /** Returns a health check's findings, even when the check fails. */
  public JsonNode check(String name) {
    ApiPath path = ApiPath.of("health", "checks", name);
    HttpResponse<byte[]> response = exchange(request(path));
    if (response.statusCode() == 503) {
      JsonNode findings = Json.parse("the answer", new String(response.body(), UTF_8));
      if (findings.has("links")) {
        return findings;
      }
    }
    return read(path, response);
  }

  public void put(ApiPath path, JsonNode body) {
    send(path, request(path).PUT(BodyPublishers.ofString(body.toString())));
  }

  public JsonNode post(ApiPath path, JsonNode body) {
    return send(path, request(path).POST(BodyPublishers.ofString(body.toString())));
  }

  public JsonNode delete(ApiPath path) {
    return send(path, request(path).DELETE());
  }

  /** Returns false if the API answers 404. */
  public boolean deleteIfPresent(ApiPath path) {
    return sendIfPresent(path, request(path).DELETE()).isPresent();
  }

  /** Returns whether it was open. A header carries the reason, so that is reduced to ASCII. */
  public boolean closeConnection(String name, String reason) {
    ApiPath path = ApiPath.of("connections", name);
    String ascii = reason.replaceAll("[^ -~]", "?");
    return sendIfPresent(path, request(path).header("X-Reason", ascii).DELETE()).isPresent();
  }

  private Optional<JsonNode> sendIfPresent(ApiPath path, HttpRequest.Builder request) {
    HttpResponse<byte[]> response = exchange(request);
    return response.statusCode() == 404 ? Optional.empty() : Optional.of(read(path, response));
  }

  private HttpRequest.Builder request(ApiPath path) {
    return HttpRequest.newBuilder(URI.create(url + "/api/" + path.path() + path.query()))
        .header("Authorization", authorization)
        .header("Content-Type", "application/json");
  }

  private JsonNode send(ApiPath path, HttpRequest.Builder request) {
    return read(path, exchange(request));
  }

  private HttpResponse<byte[]> exchange(HttpRequest.Builder request) {
    try {
      // HttpRequest's own timeout would cover only the response's headers.
      return client
          .sendAsync(request.build(), BodyHandlers.ofByteArray())
          .orTimeout(timeout.toSeconds(), TimeUnit.SECONDS)
          .join();
    } catch (CompletionException e) {
      throw new CommandFailure(Kind.UNREACHABLE, "no answer from " + url + ": " + describe(e));
    }
  }

  private String describe(CompletionException failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    Throwable cause = failure.getCause();
    String message = Objects.requireNonNullElse(root.getMessage(), root.toString());
    if (cause instanceof TimeoutException) {
      return "timed out after " + timeout.toSeconds() + " s";
    } else if (root instanceof UnresolvedAddressException) {
      return "unknown host";
    } else if (cause instanceof ConnectException) {
      return "cannot connect. Is Warren running? --url or --config chooses another address";
    } else if (cause instanceof SSLException) {
      return "TLS failed (--cacert names the authority to trust): " + message;
    }
    return message;
  }

  private JsonNode read(ApiPath path, HttpResponse<byte[]> response) {
    warnOfGaps(response.headers());
    int status = response.statusCode();
    JsonNode body;
    try {
      body = Json.MAPPER.readTree(response.body());
    } catch (IOException e) {
      if (status / 100 == 2) {
        throw new CommandFailure(
            Kind.UNREACHABLE, url + " is not a management API: it sent no JSON");
      }
      body = MissingNode.getInstance();
    }
    if (status / 100 == 2) {
      return body;
    }
    String reason = body.path("reason").asText("HTTP status " + status);
    throw switch (status) {
      case 401, 403, 429 ->
          new CommandFailure(Kind.DENIED, "user '" + user + "' was refused: " + inWords(reason));
      case 404 ->
          new CommandFailure(
              Kind.NOT_FOUND,
              reason.matches("Not Found|\\w+_not_found|HTTP status 404")
                  ? "not found: " + path.readable()
                  : reason);
      case 502, 503, 504 -> new CommandFailure(Kind.UNREACHABLE, reason);
      default -> new CommandFailure(Kind.REFUSED, body.path("message").asText(reason).strip());
    };
  }

  private void warnOfGaps(HttpHeaders headers) {
    Stream.of(
            headers
                .firstValue("x-warren-majority")
                .map(lost -> "Warning: this node cannot reach a majority of its cluster"),
            headers
                .firstValue("x-warren-partial")
                .map(gaps -> "Warning: this answer is partial: " + gaps))
        .flatMap(Optional::stream)
        .filter(warned::add)
        .forEach(Terminal::note);
  }

  private static String inWords(String reason) {
    return reason.equals("Not_Authorized") ? "wrong name or password" : reason;
  }
}
