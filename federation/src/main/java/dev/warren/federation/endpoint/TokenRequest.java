package dev.warren.federation.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.warren.federation.definition.ClientCredentials;
import dev.warren.federation.http.CheckedHttpClient;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.RequestOptions;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Asks a token endpoint for a token, with the client credentials grant of OAuth 2. An error quotes
 * only the standard error codes, since the rest of an answer may echo the secret.
 */
final class TokenRequest {
  record Answer(String token, Duration lifetime) {}

  private static final long TIMEOUT_MS = 10_000;
  private static final int MAX_ANSWER_BYTES = 128 << 10;
  private static final long USUAL_LIFETIME_SECONDS = 60;
  private static final long MAX_LIFETIME_SECONDS = 86_400;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Set<String> ERRORS =
      Set.of(
          "invalid_request",
          "invalid_client",
          "invalid_grant",
          "unauthorized_client",
          "unsupported_grant_type",
          "invalid_scope",
          "access_denied");

  private TokenRequest() {}

  static Future<Answer> send(Context context, ClientCredentials client) {
    var options = new CheckedHttpClient.Options(1, TIMEOUT_MS, true, client.authorities());
    return CheckedHttpClient.open(context, client.endpoint(), options)
        .compose(
            http ->
                post(http, client)
                    .timeout(TIMEOUT_MS, TimeUnit.MILLISECONDS)
                    .onComplete(ended -> http.close()))
        .recover(
            failure ->
                Future.failedFuture(
                    new IOException("no token for " + client + ": " + describe(failure))));
  }

  private static String describe(Throwable failure) {
    if (failure instanceof TimeoutException) {
      return "no answer in " + TIMEOUT_MS + " ms";
    } else if (failure instanceof SSLException) {
      return "TLS failed";
    }
    return failure instanceof IOException ? Failures.describe(failure) : "no valid HTTP answer";
  }

  private static Future<Answer> post(CheckedHttpClient http, ClientCredentials client) {
    String login = encode(client.id()) + ":" + encode(client.secret());
    String form =
        "grant_type=client_credentials"
            + field("scope", client.scope())
            + field("audience", client.audience());
    RequestOptions request =
        http.post()
            .putHeader(
                "authorization",
                "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
            .putHeader("content-type", "application/x-www-form-urlencoded")
            .putHeader("accept", "application/json");
    return http.connect(request, () -> false)
        .compose(connected -> connected.send(form).compose(TokenRequest::read));
  }

  private static String field(String name, @Nullable String value) {
    return value == null ? "" : "&" + name + "=" + encode(value);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  private static Future<Answer> read(HttpClientResponse response) {
    Promise<Answer> answer = Promise.promise();
    Buffer body = Buffer.buffer();
    response
        .exceptionHandler(answer::tryFail)
        .handler(
            chunk -> {
              if (body.length() + chunk.length() > MAX_ANSWER_BYTES) {
                answer.tryFail(new IOException("the answer is larger than 128 KiB"));
              } else {
                body.appendBuffer(chunk);
              }
            })
        .endHandler(
            ended -> {
              try {
                answer.tryComplete(parse(response.statusCode(), body.toString(UTF_8)));
              } catch (IOException e) {
                answer.tryFail(e);
              }
            });
    return answer.future();
  }

  static Answer parse(int status, String body) throws IOException {
    JsonNode json;
    try {
      json = JSON.readTree(body);
    } catch (JsonProcessingException e) {
      json = JSON.missingNode();
    }
    String error = json.path("error").asText();
    String token = json.path("access_token").asText("");
    if (status != 200) {
      throw new IOException(
          "the endpoint answered " + status + (ERRORS.contains(error) ? " " + error : ""));
    } else if (!token.matches("[!-~]+")) {
      throw new IOException("the answer holds no usable access_token");
    }
    long seconds = json.path("expires_in").asLong(USUAL_LIFETIME_SECONDS);
    return new Answer(
        token, Duration.ofSeconds(Math.max(0, Math.min(seconds, MAX_LIFETIME_SECONDS))));
  }
}
