package dev.warren.federation.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.codec.FieldValue;
import java.util.Base64;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A webhook's settings, read from its parameter and checked.
 *
 * @param secret the key that requests are signed with
 * @param authorization the value of that header
 * @param client gets the tokens for that header instead
 * @param authorities the file of the certificates to trust, in place of the JDK's
 * @param streamOffset where to begin, if the queue is a stream that it has not read before
 */
public record WebhookSpec(
    String queue,
    WebhookUrl url,
    @Nullable String secret,
    @Nullable String authorization,
    @Nullable ClientCredentials client,
    int concurrency,
    long timeoutMs,
    long backoffMs,
    long backoffMaxMs,
    @Nullable String authorities,
    boolean verifies,
    FieldValue streamOffset) {
  public static final String COMPONENT = "webhook";

  /** The keys whose values are never shown. */
  public static final Set<String> SECRETS =
      Set.of("secret", "bearer-token", "password", "client-secret");

  private static final Set<String> KEYS =
      Set.of(
          "queue",
          "url",
          "secret",
          "bearer-token",
          "username",
          "password",
          "concurrency",
          "timeout",
          "retry-backoff",
          "retry-backoff-max",
          "cacertfile",
          "verify",
          "stream-offset");
  private static final int MAX_CONCURRENCY = 256;
  private static final long HOUR_MS = 3_600_000;

  public static WebhookSpec read(Fields value) {
    value.checkKeys(
        Stream.concat(KEYS.stream(), ClientCredentials.KEYS.stream()).collect(Collectors.toSet()));
    WebhookUrl url = WebhookUrl.parse(value.text("url"));
    long backoffMs = positive(value, "retry-backoff", 1_000, HOUR_MS);
    long backoffMaxMs = positive(value, "retry-backoff-max", Math.max(backoffMs, 60_000), HOUR_MS);
    String verify = value.text("verify", "verify_peer");
    if (!verify.equals("verify_peer") && !verify.equals("verify_none")) {
      throw Fields.mustBe("verify", "verify_peer or verify_none");
    } else if (!url.tls() && value.has("cacertfile")) {
      throw new DefinitionException("'cacertfile' needs a 'url' that begins with https://");
    }
    return new WebhookSpec(
        Fields.checkName("queue", value.text("queue")),
        url,
        optional(value, "secret"),
        authorization(value, url),
        ClientCredentials.ofWebhook(value),
        (int) positive(value, "concurrency", 1, MAX_CONCURRENCY),
        positive(value, "timeout", 30_000, HOUR_MS),
        backoffMs,
        backoffMaxMs,
        optional(value, "cacertfile"),
        verify.equals("verify_peer"),
        streamOffset(value));
  }

  private static long positive(Fields value, String key, long fallback, long max) {
    String digits = value.has(key) ? value.required(key).asText() : Long.toString(fallback);
    if (!digits.matches("[1-9]\\d{0,17}") || Long.parseLong(digits) > max) {
      throw Fields.mustBe(key, "a whole number from 1 to " + max);
    }
    return Long.parseLong(digits);
  }

  private static @Nullable String optional(Fields value, String key) {
    if (value.has(key) && value.text(key).isEmpty()) {
      throw Fields.mustBe(key, "left out instead of empty");
    }
    return value.has(key) ? value.text(key) : null;
  }

  private static @Nullable String authorization(Fields value, WebhookUrl url) {
    String token = optional(value, "bearer-token");
    String user = optional(value, "username");
    if (Stream.of(token, user, url.login(), optional(value, "client-id"))
            .filter(Objects::nonNull)
            .count()
        > 1) {
      throw new DefinitionException(
          "give one login only: 'bearer-token', 'client-id', 'username' or in 'url'");
    } else if (user == null && value.has("password")) {
      throw new DefinitionException("'password' needs a 'username'");
    } else if (user != null && user.contains(":")) {
      throw Fields.mustBe("username", "without a colon");
    } else if (token != null && !token.strip().matches("[!-~]+")) {
      throw Fields.mustBe("bearer-token", "ASCII without spaces or line breaks");
    } else if (token != null) {
      return "Bearer " + token.strip();
    }
    String login = user == null ? url.login() : user + ":" + value.text("password", "");
    return login == null
        ? null
        : "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }

  private static FieldValue streamOffset(Fields value) {
    String start = value.has("stream-offset") ? value.required("stream-offset").asText() : "first";
    if (start.matches("\\d{1,18}")) {
      return FieldValue.of(Long.parseLong(start));
    } else if (start.matches("first|last|next|snapshot|\\d{1,9}[YMDhms]")) {
      return FieldValue.of(start);
    }
    throw Fields.mustBe(
        "stream-offset", "first, last, next, snapshot, an offset, or an interval such as 7D");
  }

  /** How long a message waits after this many failures. */
  public long backoffMs(long failures) {
    double doubled = Math.scalb((double) backoffMs, (int) Math.min(failures - 1, Long.SIZE));
    return (long) Math.min(doubled, (double) backoffMaxMs);
  }

  /** Leaves out the secrets. */
  @Override
  public String toString() {
    return "WebhookSpec[" + queue + ", " + url + "]";
  }
}
