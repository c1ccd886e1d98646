package dev.warren.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** An HTTP endpoint that Warren posts to. It takes only what is signed with its secret. */
final class WebhookSubscriber extends Subscriber {
  private static final List<String> SIGNED =
      List.of("x-warren-timestamp", "x-message-id", "x-exchange", "x-routing-key", "x-key");
  private static final long MAX_AGE_SECONDS = 300;

  private final String secret = UUID.randomUUID().toString();

  WebhookSubscriber(String name, Site site, int port) throws IOException, InterruptedException {
    super(name);
    HttpServer server = HttpServer.create(new InetSocketAddress(Site.LOOPBACK, port), 0);
    server.createContext("/employees", this::handle);
    server.start();
    site.api(
        "PUT",
        "/parameters/webhook/%2F/" + name,
        """
        {"value": {"queue": "%s", "url": "http://%s:%d/employees", "secret": "%s"}}
        """
            .formatted(name, Site.HOST, port, secret));
  }

  private void handle(HttpExchange request) throws IOException {
    try (request) {
      Headers headers = request.getRequestHeaders();
      byte[] body = request.getRequestBody().readAllBytes();
      if (isGenuine(headers, body)) {
        receive(new Employee(header(headers, "x-key"), new String(body, UTF_8)));
        request.sendResponseHeaders(204, -1);
      } else {
        request.sendResponseHeaders(401, -1);
      }
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private boolean isGenuine(Headers headers, byte[] body) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
    SIGNED.forEach(name -> mac.update((header(headers, name) + "\n").getBytes(UTF_8)));
    String expected = "sha256=" + HexFormat.of().formatHex(mac.doFinal(body));
    String signature = header(headers, "x-warren-signature");
    return MessageDigest.isEqual(expected.getBytes(UTF_8), signature.getBytes(UTF_8))
        && isRecent(Long.parseLong(header(headers, "x-warren-timestamp")));
  }

  private static boolean isRecent(long epochSecond) {
    return Math.abs(Instant.now().getEpochSecond() - epochSecond) < MAX_AGE_SECONDS;
  }

  private static String header(Headers headers, String name) {
    return Objects.requireNonNullElse(headers.getFirst(name), "");
  }
}
