package dev.warren.federation.endpoint;

import dev.warren.federation.definition.ClientCredentials;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Gets OAuth 2 tokens by client credentials, and keeps each for half of its life, which leaves the
 * other half for an outage of its provider. Used on one context only.
 */
public final class AccessTokens {
  /** The shortest time between two requests of one client. */
  private static final long PAUSE_MS = 1_000;

  private static final class Entry {
    final Future<TokenRequest.Answer> request;
    final long askedAt = System.nanoTime();
    boolean refused;

    Entry(Future<TokenRequest.Answer> request) {
      this.request = request;
    }

    long freshForMs() {
      long keptMs =
          request.succeeded() && !refused ? request.result().lifetime().toMillis() / 2 : 0;
      return Math.max(PAUSE_MS, keptMs)
          - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - askedAt);
    }
  }

  private final Context context;
  private final Map<ClientCredentials, Entry> entries = new HashMap<>();

  public AccessTokens(Context context) {
    this.context = context;
  }

  /** A failure's reason holds no secret. */
  public Future<String> get(ClientCredentials client) {
    entries.values().removeIf(entry -> entry.request.isComplete() && entry.freshForMs() <= 0);
    return entries
        .computeIfAbsent(client, absent -> new Entry(TokenRequest.send(context, client)))
        .request
        .map(TokenRequest.Answer::token);
  }

  /** Notes that the token was not accepted, so that another is asked for. */
  public void refused(ClientCredentials client) {
    Entry entry = entries.get(client);
    if (entry != null) {
      entry.refused = true;
    }
  }

  /** How long it is until {@link #get} may give another token. */
  long freshForMs(ClientCredentials client) {
    Entry entry = entries.get(client);
    return entry == null ? 0 : Math.max(0, entry.freshForMs());
  }
}
