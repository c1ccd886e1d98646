package dev.warren.federation.definition;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which addresses a webhook may call. Nothing here looks a name up or connects. */
public final class WebhookAddresses {
  /** Resolvers read such a host as a number, and do not agree on which. */
  private static final Pattern NUMERIC = Pattern.compile("(?i)(.*\\.)?(\\d+|0x\\p{XDigit}*)\\.?");

  private static final Pattern DOTTED_QUAD =
      Pattern.compile("((0|[1-9]\\d{0,2})\\.){3}(0|[1-9]\\d{0,2})");
  private static final Pattern NAME =
      Pattern.compile("(?=.{1,254}$)([\\w-]{1,63}\\.)*[\\w-]{1,63}\\.?");

  private record Range(String first, int bits) {
    boolean holds(byte[] address) {
      byte[] prefix = NetUtil.createByteArrayFromIpAddressString(first);
      for (int bit = 0; bit < bits && prefix.length == address.length; bit++) {
        if (((prefix[bit / 8] ^ address[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
          return false;
        }
      }
      return prefix.length == address.length;
    }
  }

  private static final List<Range> LINK_LOCAL =
      List.of(new Range("169.254.0.0", 16), new Range("fe80::", 10));

  /** Clouds' metadata services that lie outside the link-local ranges. */
  private static final List<Range> METADATA =
      List.of(
          new Range("100.100.100.200", 32), // Alibaba
          new Range("168.63.129.16", 32), // Azure
          new Range("192.0.0.192", 32), // Oracle
          new Range("fd00:c1::a9fe:a9fe", 128), // Oracle
          new Range("fd00:ec2::", 32), // Amazon
          new Range("fd20:ce::254", 128)); // Google

  /** Mapped, compatible, translated and NAT64 addresses, which end in an IPv4 one. */
  private static final List<Range> ENDING_IN_IPV4 =
      List.of(
          new Range("::ffff:0:0", 96),
          new Range("::", 96),
          new Range("::ffff:0:0:0", 96),
          new Range("64:ff9b::", 32));

  private static final Range SIX_TO_FOUR = new Range("2002::", 16);

  private WebhookAddresses() {}

  /** Why a URL may not have this host, or null. An IPv6 address is in brackets. */
  static @Nullable String hostRefusalReason(String host) {
    boolean bracketed = host.startsWith("[");
    if (!bracketed && !NUMERIC.matcher(host).matches()) {
      return NAME.matcher(host).matches() ? null : "not a host name";
    }
    boolean plain =
        bracketed ? host.contains(":") && !host.contains("%") : DOTTED_QUAD.matcher(host).matches();
    byte[] address = plain ? NetUtil.createByteArrayFromIpAddressString(host) : null;
    return address == null ? "not an address in its usual form" : refusalReason(address);
  }

  /** Why a webhook may not connect to this address, or null. */
  public static @Nullable String refusalReason(InetAddress address) {
    return refusalReason(address.getAddress());
  }

  private static @Nullable String refusalReason(byte[] address) {
    if (isIn(LINK_LOCAL, address)) {
      return "a link-local address";
    } else if (isIn(METADATA, address)) {
      return "a cloud's metadata address";
    } else if (isIn(ENDING_IN_IPV4, address)) {
      return refusalReason(Arrays.copyOfRange(address, 12, 16));
    }
    return SIX_TO_FOUR.holds(address) ? refusalReason(Arrays.copyOfRange(address, 2, 6)) : null;
  }

  private static boolean isIn(List<Range> ranges, byte[] address) {
    return ranges.stream().anyMatch(range -> range.holds(address));
  }
}
