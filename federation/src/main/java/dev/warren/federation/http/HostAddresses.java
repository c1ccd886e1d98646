package dev.warren.federation.http;

import dev.warren.federation.definition.WebhookAddresses;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a URL's host, and checks its addresses. Connections are made to these and never to the
 * name, so a second answer from the DNS cannot lead elsewhere.
 */
final class HostAddresses {
  /**
   * How long a lookup is reused. The JDK caches too, but this saves each request a worker thread.
   */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Context context;
  private final String host;
  private @Nullable Future<List<String>> lookup;
  private long lookedUpAt;
  private String working = "";

  HostAddresses(Context context, String host) {
    this.context = context;
    this.host = host;
  }

  /** Returns the addresses as literals, beginning with the one that worked last. */
  Future<List<String>> find() {
    if (lookup == null || (lookup.isComplete() && System.nanoTime() - lookedUpAt > FRESH_NANOS)) {
      lookedUpAt = System.nanoTime();
      lookup = context.executeBlocking(this::lookUp, false);
    }
    return lookup.map(
        all -> all.stream().sorted(Comparator.comparing(each -> !each.equals(working))).toList());
  }

  void worked(String address) {
    working = address;
  }

  private List<String> lookUp() throws IOException {
    try {
      return checked(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      throw new IOException("its host name cannot be resolved", e);
    }
  }

  /** One forbidden address refuses them all. */
  static List<String> checked(InetAddress... found) throws IOException {
    for (InetAddress address : found) {
      String refusal = WebhookAddresses.refusalReason(address);
      if (refusal != null) {
        throw new IOException("its host name leads to " + refusal + ", which is refused");
      }
    }
    return Stream.of(found).map(InetAddress::getHostAddress).toList();
  }
}
