package dev.warren.launcher;

import dev.warren.launcher.settings.BootImport;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Fetches a file of definitions from a URL. */
final class DefinitionsDownload {
  private static final long TIMEOUT_SECONDS = 60;

  private DefinitionsDownload() {}

  /** Returns the first {@code maxBytes} of the file. */
  static byte[] read(BootImport.Download from, int maxBytes) throws IOException {
    HttpRequest.Builder request = HttpRequest.newBuilder(from.url());
    String login = from.url().getUserInfo();
    if (login != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8)));
    }
    HttpClient client =
        from.tls()
            .httpClient()
            .version(HttpClient.Version.HTTP_1_1)
            // A redirect could hand the password to another host.
            .followRedirects(login == null ? HttpClient.Redirect.NORMAL : HttpClient.Redirect.NEVER)
            .build();
    try {
      return client
          .sendAsync(request.build(), HttpResponse.BodyHandlers.ofInputStream())
          .thenApplyAsync(response -> body(response, maxBytes))
          .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
          .join();
    } catch (CompletionException e) {
      throw new IOException("no definitions at " + from + ": " + describe(e.getCause()), e);
    }
  }

  private static byte[] body(HttpResponse<InputStream> response, int maxBytes) {
    try (InputStream in = response.body()) {
      if (response.statusCode() / 100 != 2) {
        throw new IOException("the server answered " + response.statusCode());
      }
      return in.readNBytes(maxBytes);
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }

  private static String describe(@Nullable Throwable failure) {
    if (failure instanceof TimeoutException) {
      return "no whole answer in " + TIMEOUT_SECONDS + " seconds";
    }
    return Objects.requireNonNullElse(
        failure == null ? null : failure.getMessage(), "cannot connect");
  }
}
