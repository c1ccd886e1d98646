package dev.warren.auth.oauth2;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.warren.concurrent.Futures;
import dev.warren.server.tls.DiallingTls;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes HTTP requests to a provider, bounded in time and size. No thread waits for one. */
final class ProviderCalls {
  record Answer(int status, Map<String, Object> json) {}

  private static final int TIMEOUT_SECONDS = 5;
  private static final int MAX_BYTES = 1 << 20;

  private final HttpClient client;

  ProviderCalls(DiallingTls tls) throws IOException {
    client =
        tls.httpClient()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(TIMEOUT_SECONDS))
            .build();
  }

  static String form(Map<String, String> fields) {
    return new TreeMap<>(fields)
        .entrySet().stream()
            .map(field -> encode(field.getKey()) + "=" + encode(field.getValue()))
            .collect(Collectors.joining("&"));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  CompletableFuture<Map<String, Object>> get(URI address) {
    return send(HttpRequest.newBuilder(address))
        .thenApply(
            answer -> {
              if (answer.status != 200 || answer.json.isEmpty()) {
                throw failure(
                    address,
                    "answered "
                        + answer.status
                        + (answer.status == 200 ? " without a JSON object" : ""));
              }
              return answer.json;
            });
  }

  CompletableFuture<Answer> post(URI address, Map<String, String> fields) {
    return send(
        HttpRequest.newBuilder(address)
            .header("content-type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form(fields))));
  }

  static CompletionException failure(URI address, String problem) {
    return new CompletionException(new IOException(address + " " + problem));
  }

  private CompletableFuture<Answer> send(HttpRequest.Builder builder) {
    HttpRequest request = builder.header("accept", "application/json").build();
    CompletableFuture<HttpResponse<String>> call =
        client.sendAsync(request, head -> new LimitedBody());
    return call.copy()
        .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .handle(
            (response, thrown) -> {
              if (thrown != null) {
                call.cancel(true);
                Throwable cause = Futures.cause(thrown);
                throw failure(
                    request.uri(),
                    cause instanceof TimeoutException
                        ? "gave no answer in " + TIMEOUT_SECONDS + " s"
                        : "cannot be read: " + cause.toString().replaceAll("\\p{Cntrl}", " "));
              }
              return new Answer(response.statusCode(), json(response.body()));
            });
  }

  private static Map<String, Object> json(String body) {
    try {
      return Objects.requireNonNullElse(JSONObjectUtils.parse(body), Map.of());
    } catch (ParseException e) {
      return Map.of();
    }
  }

  /** Java 17 has no subscriber with a limit. */
  private static final class LimitedBody implements HttpResponse.BodySubscriber<String> {
    private final HttpResponse.BodySubscriber<String> text =
        HttpResponse.BodySubscribers.ofString(UTF_8);
    private Flow.@Nullable Subscription subscription;
    private long bytes;

    @Override
    public CompletionStage<String> getBody() {
      return text.getBody();
    }

    @Override
    public void onSubscribe(Flow.Subscription begun) {
      subscription = begun;
      text.onSubscribe(begun);
    }

    @Override
    public void onNext(List<ByteBuffer> chunks) {
      bytes += chunks.stream().mapToLong(ByteBuffer::remaining).sum();
      if (bytes <= MAX_BYTES) {
        text.onNext(chunks);
      } else {
        text.onError(new IOException("the answer is larger than 1 MiB"));
        Objects.requireNonNull(subscription).cancel();
      }
    }

    @Override
    public void onError(Throwable failure) {
      text.onError(failure);
    }

    @Override
    public void onComplete() {
      text.onComplete();
    }
  }
}
