package dev.warren.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.warren.cli.api.CommandFailure.Kind;
import dev.warren.cli.terminal.Terminal;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A client of a broker's HTTP API, logged in as one user. Every error is thrown as a {@link
 * CommandFailure}.
 */
public final class Api {
  private final HttpCalls client;
  private final String url;

  /** Names the login in a refusal. */
  private final String who;

  private final String authorization;

  /** The warnings printed so far, so that a command with several requests prints each once. */
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  /** The {@code url} has neither a login nor a slash at its end. */
  private Api(HttpCalls client, String url, String who, String authorization) {
    this.client = client;
    this.url = url;
    this.who = who;
    this.authorization = authorization;
  }

  static Api withPassword(HttpCalls client, String url, String user, String password) {
    String pair = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    return new Api(client, url, "user '" + user + "'", "Basic " + pair);
  }

  static Api withToken(HttpCalls client, String url, String token) {
    if (!token.matches("[!-~]+")) {
      throw new CommandFailure(
          Kind.USAGE, "a token must be one word of ASCII: give the access token alone");
    }
    return new Api(client, url, "the token", "Bearer " + token);
  }

  /** Returns the name or address at which the API is reached. */
  public String host() {
    return URI.create(url).getHost();
  }

  public Duration timeout() {
    return client.timeout();
  }

  public JsonNode get(ApiPath path) {
    return read(path, exchange("GET", path, null));
  }

  /** Returns an answer that is not JSON. */
  public byte[] download(ApiPath path) {
    HttpCalls.Response response = exchange("GET", path, null);
    if (response.status() != 200) {
      read(path, response);
    }
    return response.body();
  }

  /** Returns empty if the API answers 404. */
  public Optional<JsonNode> find(ApiPath path) {
    return readIfPresent(path, exchange("GET", path, null));
  }

  /** Returns a health check's findings, even when the check fails. */
  public JsonNode check(String name) {
    return check(ApiPath.of("health", "checks", name), "links");
  }

  /** Returns the findings of a health check that passes, or of one that fails with this field. */
  public JsonNode check(ApiPath path, String field) {
    HttpCalls.Response response = exchange("GET", path, null);
    if (response.status() == 503) {
      JsonNode findings = Json.parse("the answer", new String(response.body(), UTF_8));
      if (findings.has(field)) {
        return findings;
      }
    }
    return read(path, response);
  }

  public void put(ApiPath path, JsonNode body) {
    read(path, exchange("PUT", path, body));
  }

  public JsonNode post(ApiPath path, JsonNode body) {
    return read(path, exchange("POST", path, body));
  }

  public JsonNode delete(ApiPath path) {
    return read(path, exchange("DELETE", path, null));
  }

  /** Returns false if the API answers 404. */
  public boolean deleteIfPresent(ApiPath path) {
    return readIfPresent(path, exchange("DELETE", path, null)).isPresent();
  }

  /** Returns whether it was open. A header carries the reason, so that is reduced to ASCII. */
  public boolean closeConnection(String name, String reason) {
    ApiPath path = ApiPath.of("connections", name);
    String ascii = reason.replaceAll("[^ -~]", "?");
    return readIfPresent(path, exchange("DELETE", path, null, Map.of("X-Reason", ascii)))
        .isPresent();
  }

  private Optional<JsonNode> readIfPresent(ApiPath path, HttpCalls.Response response) {
    return response.status() == 404 ? Optional.empty() : Optional.of(read(path, response));
  }

  private HttpCalls.Response exchange(String method, ApiPath path, @Nullable JsonNode body) {
    return exchange(method, path, body, Map.of());
  }

  private HttpCalls.Response exchange(
      String method, ApiPath path, @Nullable JsonNode body, Map<String, String> more) {
    Map<String, String> headers = new HashMap<>(more);
    headers.put("Authorization", authorization);
    headers.put("Content-Type", "application/json");
    headers.put("Accept", "application/json");
    // Commands need figures, whatever management.disable_stats says.
    headers.put("X-Warren-Stats", "true");
    URI uri = URI.create(url + "/api/" + path.path() + path.query());
    try {
      return client.call(method, uri, headers, body == null ? null : body.toString());
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      throw new CommandFailure(Kind.UNREACHABLE, "no answer from " + url + ": " + describe(e));
    }
  }

  private String describe(Exception failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    Throwable cause = failure.getCause();
    String message = Objects.requireNonNullElse(root.getMessage(), root.toString());
    if (failure instanceof TimeoutException) {
      return "timed out after " + timeout().toSeconds() + " s";
    } else if (root instanceof UnknownHostException) {
      return "unknown host";
    } else if (cause instanceof ConnectException) {
      return "cannot connect. Is Warren running? --url or --config chooses another address";
    } else if (cause instanceof SSLException) {
      return "TLS failed (--cacert names the authority to trust): " + message;
    }
    return message;
  }

  private JsonNode read(ApiPath path, HttpCalls.Response response) {
    warnOfGaps(response.headers());
    int status = response.status();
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
          new CommandFailure(Kind.DENIED, who + " was refused: " + inWords(reason));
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

  private void warnOfGaps(Map<String, String> headers) {
    Stream.of(
            Optional.ofNullable(headers.get("x-warren-majority"))
                .map(lost -> "Warning: this node cannot reach a majority of its cluster"),
            Optional.ofNullable(headers.get("x-warren-partial"))
                .map(gaps -> "Warning: this answer is partial: " + gaps))
        .flatMap(Optional::stream)
        .filter(warned::add)
        .forEach(Terminal::note);
  }

  private String inWords(String reason) {
    if (!reason.equals("Not_Authorized")) {
      return reason;
    }
    return authorization.startsWith("Basic")
        ? "wrong name or password"
        : "it has expired or is not valid here. The node's log says why";
  }
}
