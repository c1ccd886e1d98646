package dev.warren.cli.api;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Makes a command's HTTP requests. It uses the JDK's older client, because starting and stopping
 * the newer one takes longer than all the rest of a command.
 *
 * @param tls null to trust the JDK's authorities
 */
record HttpCalls(@Nullable SSLContext tls, Duration timeout) {
  /** A whole response. Header names are in lower case. */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Response(int status, Map<String, String> headers, byte[] body) {}

  /** The timeout covers the whole exchange, which the connection's own timeouts would not. */
  Response call(String method, URI uri, Map<String, String> headers, @Nullable String body)
      throws ExecutionException, TimeoutException, InterruptedException {
    var exchange = new FutureTask<>(() -> exchange(method, uri, headers, body));
    Thread thread = new Thread(exchange, "warren-http");
    thread.setDaemon(true);
    thread.start();
    return exchange.get(timeout.toSeconds(), TimeUnit.SECONDS);
  }

  /**
   * The JDK sends a request again if its answer is lost, unless it is streamed. So every change is
   * streamed. The JDK then drops the reason for a 401, but a refused request is safe to repeat.
   */
  private Response exchange(
      String method, URI uri, Map<String, String> headers, @Nullable String body)
      throws IOException {
    boolean changes = !method.equals("GET");
    Response response = send(method, uri, headers, body, changes);
    return changes && response.status == HttpURLConnection.HTTP_UNAUTHORIZED
        ? send(method, uri, headers, body, false)
        : response;
  }

  private Response send(
      String method, URI uri, Map<String, String> headers, @Nullable String body, boolean streamed)
      throws IOException {
    var connection = (HttpURLConnection) uri.toURL().openConnection();
    if (tls != null && connection instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(tls.getSocketFactory());
    }
    connection.setInstanceFollowRedirects(false);
    connection.setRequestMethod(method);
    headers.forEach(connection::setRequestProperty);
    byte[] bytes = Objects.requireNonNullElse(body, "").getBytes(StandardCharsets.UTF_8);
    if (streamed) {
      connection.setFixedLengthStreamingMode(bytes.length);
    }
    if (streamed || body != null) {
      connection.setDoOutput(true);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(bytes);
      }
    }
    int status = connection.getResponseCode();
    Map<String, String> answered = new HashMap<>();
    connection
        .getHeaderFields()
        .forEach(
            (name, values) ->
                answered.put(String.valueOf(name).toLowerCase(Locale.ROOT), values.get(0)));
    try (InputStream in =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      return new Response(status, answered, in == null ? new byte[0] : in.readAllBytes());
    }
  }
}
