package dev.warren.auth.http;

import dev.warren.auth.pool.Workers;
import dev.warren.broker.login.AuthBackend;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Provider;
import dev.warren.broker.login.Question.Subject;
import dev.warren.broker.login.RemoteRights;
import dev.warren.broker.login.Rights;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/** Has a web service decide on logins and rights. It answers {@code allow} or {@code deny}. */
public final class HttpBackend implements AuthBackend {
  private static final String NAME = "http";
  private static final int CONNECTIONS = 64;
  private static final int MAX_ANSWER_BYTES = 16 << 10;

  /**
   * The last three say that a name or password is too long, with which anyone could fake an outage.
   */
  private static final Set<Integer> DENIALS = Set.of(401, 403, 413, 414, 431);

  private final HttpOptions options;
  private final HttpClient client;
  private final Workers workers = new Workers("warren-auth-http", CONNECTIONS);
  private final Provider provider;

  public HttpBackend(HttpOptions options) throws IOException {
    this.options = options;
    this.client =
        options
            .tls()
            .httpClient()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(options.connectTimeout())
            .build();
    // The protocol has no request that is sure to be harmless.
    this.provider = new Provider(NAME, options.requestTimeout(), null);
  }

  @Override
  public CompletableFuture<Principal> authenticate(LoginAttempt attempt) {
    return tagsOf(attempt)
        .thenApply(
            tags ->
                Principal.outside(
                    attempt.name(), tags, rightsOf(attempt.name(), tags, attempt.address()), null));
  }

  /** As in RabbitMQ, the service's own tags then do not count. */
  @Override
  public CompletableFuture<Principal> authorize(LoginAttempt attempt, List<String> tags) {
    return tagsOf(attempt)
        .thenApply(
            unused ->
                Principal.outside(
                    attempt.name(),
                    List.of(),
                    rightsOf(attempt.name(), tags, attempt.address()),
                    null));
  }

  private CompletableFuture<List<String>> tagsOf(LoginAttempt attempt) {
    if (attempt.name().isEmpty()) {
      return CompletableFuture.failedFuture(new LoginRefused("the HTTP service needs a name"));
    }
    Map<String, String> parameters = new LinkedHashMap<>(Map.of("username", attempt.name()));
    String password = attempt.password();
    if (password != null) {
      parameters.put("password", password);
    }
    return ask(options.userPath(), parameters)
        .thenApply(tags -> tags.orElseThrow(() -> new LoginRefused("the HTTP service denies it")));
  }

  @Override
  public Rights restore(String name, List<String> tags, String saved) {
    return rightsOf(name, saved.isEmpty() ? List.of() : List.of(saved.split(" ")), "");
  }

  private Rights rightsOf(String name, List<String> tags, String address) {
    String joined = String.join(" ", tags);
    return new RemoteRights(
        NAME,
        joined,
        question -> {
          Map<String, String> parameters = new LinkedHashMap<>(question.variablesFor(name));
          if (question.subject() == Subject.VHOST) {
            parameters.put("ip", address);
          }
          parameters.put("tags", joined);
          return ask(Objects.requireNonNull(options.paths().get(question.subject())), parameters)
              .thenApply(Optional::isPresent);
        });
  }

  /** Completes with the words that follow {@code allow}, or with nothing for {@code deny}. */
  private CompletableFuture<Optional<List<String>>> ask(URI path, Map<String, String> parameters) {
    return provider.call(() -> workers.submit(() -> verdict(answerTo(request(path, parameters)))));
  }

  private HttpRequest request(URI path, Map<String, String> parameters) {
    String form =
        parameters.entrySet().stream()
            .map(
                one ->
                    one.getKey() + "=" + URLEncoder.encode(one.getValue(), StandardCharsets.UTF_8))
            .collect(Collectors.joining("&"));
    return options.posts()
        ? HttpRequest.newBuilder(path)
            .header("content-type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form))
            .build()
        : HttpRequest.newBuilder(URI.create(path + (path.getRawQuery() == null ? "?" : "&") + form))
            .build();
  }

  private String answerTo(HttpRequest request)
      throws IOException, InterruptedException, TimeoutException {
    try {
      return send(request);
    } catch (ExecutionException first) {
      // The service may have closed a kept connection just as it was used.
      try {
        return send(request);
      } catch (ExecutionException second) {
        // The rest of the URL may hold a password.
        throw new IOException(request.uri().getHost() + ": " + second.getCause(), second);
      }
    }
  }

  private String send(HttpRequest request)
      throws IOException, InterruptedException, TimeoutException, ExecutionException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> exchange =
        client.sendAsync(
            request,
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part ->
                    part.filter(bytes -> body.size() <= MAX_ANSWER_BYTES)
                        .ifPresent(body::writeBytes)));
    int status;
    try {
      status =
          exchange.get(options.requestTimeout().toMillis(), TimeUnit.MILLISECONDS).statusCode();
    } finally {
      exchange.cancel(true);
    }
    if (DENIALS.contains(status)) {
      return "deny";
    } else if (status != 200 && status != 201) {
      throw new IOException(request.uri().getPath() + " answers with status " + status);
    } else if (body.size() > MAX_ANSWER_BYTES) {
      throw new IOException(request.uri().getPath() + " answers with more than 16 KiB");
    }
    return body.toString(StandardCharsets.UTF_8);
  }

  private static Optional<List<String>> verdict(String answer) throws IOException {
    List<String> words =
        List.of(answer.replace("\uFEFF", "").strip().toLowerCase(Locale.ROOT).split("\\s+"));
    return switch (words.get(0)) {
      case "allow" -> Optional.of(words.subList(1, words.size()));
      case "deny" -> Optional.empty();
      default -> throw new IOException("the service answers neither 'allow' nor 'deny'");
    };
  }

  @Override
  public List<Provider> providers() {
    return List.of(provider);
  }

  @Override
  public void close() {
    workers.close();
  }
}
