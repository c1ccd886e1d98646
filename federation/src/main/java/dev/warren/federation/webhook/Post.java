package dev.warren.federation.webhook;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.federation.endpoint.Parcel;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** One message as an HTTP request, and how it has fared. */
final class Post {
  private static final String ALGORITHM = "HmacSHA256";
  private static final List<String> SIGNED =
      List.of(
          PostHeaders.MESSAGE_ID, PostHeaders.EXCHANGE, PostHeaders.ROUTING_KEY, PostHeaders.KEY);

  final long deliveryTag;
  final long bytes;

  /** A copy, since a socket may still be writing it when the delivery has been given back. */
  final byte[] body;

  /** Empty if it has none. */
  final String key;

  long failures;
  boolean accepted;

  private final boolean redelivered;
  private final List<Map.Entry<String, String>> headers;

  Post(Parcel parcel, @Nullable String keyHeader) {
    BasicProperties properties = parcel.properties().decode();
    FieldTable own = Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY);
    FieldValue keyValue = keyHeader == null ? null : own.get(keyHeader);
    Long counted = parcel.redelivered() ? own.number("x-delivery-count") : null;
    this.deliveryTag = parcel.deliveryTag();
    this.bytes = parcel.bytes();
    this.body = parcel.copyBody();
    this.key = keyValue == null ? "" : PostHeaders.encode(keyValue);
    this.redelivered = parcel.redelivered();
    this.failures = counted == null ? 0 : Math.max(0, Math.min(counted, Integer.MAX_VALUE));
    this.headers = PostHeaders.of(parcel.address(), properties, key);
  }

  /** Those of the next try. A name may occur twice. */
  List<Map.Entry<String, String>> headers(@Nullable String secret, long epochSeconds) {
    List<Map.Entry<String, String>> all = new ArrayList<>(headers);
    all.add(Map.entry("x-warren-attempt", Long.toString(failures + 1)));
    all.add(Map.entry("x-warren-redelivered", Boolean.toString(redelivered || failures > 0)));
    all.add(Map.entry("x-warren-timestamp", Long.toString(epochSeconds)));
    if (secret != null) {
      all.add(Map.entry("x-warren-signature", "sha256=" + signature(secret, epochSeconds)));
    }
    return all;
  }

  /** No header has a line break, so each line can be told from the next and from the body. */
  private String signature(String secret, long epochSeconds) {
    StringBuilder lines = new StringBuilder().append(epochSeconds).append('\n');
    for (String name : SIGNED) {
      headers.stream()
          .filter(header -> header.getKey().equals(name))
          .forEach(header -> lines.append(header.getValue()));
      lines.append('\n');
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
