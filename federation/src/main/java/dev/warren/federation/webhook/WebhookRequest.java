package dev.warren.federation.webhook;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.federation.http.HttpEnvelope;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** One message as a webhook's HTTP request, with its count of failures. */
final class WebhookRequest {
  private static final String ALGORITHM = "HmacSHA256";
  private static final List<String> SIGNED =
      List.of(
          HttpEnvelope.MESSAGE_ID,
          HttpEnvelope.EXCHANGE,
          HttpEnvelope.ROUTING_KEY,
          HttpEnvelope.KEY);

  /**
   * The content encodings that are passed on. AMQP clients also name character sets there, for
   * which a server would refuse the body.
   */
  private static final Set<String> CODINGS = Set.of("gzip", "deflate", "br", "zstd");

  final long deliveryTag;
  final long bytes;

  /** A copy, since a socket may still be writing it when the delivery has been given back. */
  final byte[] body;

  /** The value of the queue's key header, or empty. */
  final Octets key;

  long failures;
  boolean accepted;

  private final boolean redelivered;
  private final Map<String, String> headers;

  WebhookRequest(LinkMessage message, @Nullable String keyHeader) {
    BasicProperties properties = message.properties().decode();
    FieldTable own = Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY);
    Long counted = message.redelivered() ? own.number("x-delivery-count") : null;
    this.deliveryTag = message.deliveryTag();
    this.bytes = message.bytes();
    this.body = message.copyBody();
    this.key = Objects.requireNonNullElse(HttpEnvelope.key(properties, keyHeader), Octets.of(""));
    this.redelivered = message.redelivered();
    this.failures = counted == null ? 0 : Math.max(0, Math.min(counted, Integer.MAX_VALUE));
    this.headers = HttpEnvelope.of(message.address(), properties, keyHeader);
    String coding =
        Objects.toString(properties.contentEncoding(), "").strip().toLowerCase(Locale.ROOT);
    if (CODINGS.contains(coding)) {
      headers.put("content-encoding", coding);
    }
  }

  /** Returns the headers for the next try. */
  Map<String, String> headers(@Nullable String secret, long epochSeconds) {
    Map<String, String> all = new LinkedHashMap<>(headers);
    all.put(HttpEnvelope.REDELIVERED, Boolean.toString(redelivered || failures > 0));
    all.put("x-warren-attempt", Long.toString(failures + 1));
    all.put("x-warren-timestamp", Long.toString(epochSeconds));
    if (secret != null) {
      all.put("x-warren-signature", "sha256=" + signature(secret, epochSeconds));
    }
    return all;
  }

  /** No header has a line break, so each line can be told from the next and from the body. */
  private String signature(String secret, long epochSeconds) {
    StringBuilder lines = new StringBuilder().append(epochSeconds).append('\n');
    for (String name : SIGNED) {
      lines.append(headers.getOrDefault(name, "")).append('\n');
    }
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
      mac.update(lines.toString().getBytes(US_ASCII));
      return HexFormat.of().formatHex(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + ALGORITHM, e);
    }
  }
}
