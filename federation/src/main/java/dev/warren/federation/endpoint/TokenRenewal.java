package dev.warren.federation.endpoint;

import dev.warren.federation.definition.ClientCredentials;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets a connection its next token before the present one expires. */
final class TokenRenewal {
  private static final Logger LOG = LoggerFactory.getLogger(TokenRenewal.class);

  /** Keeps the connections that share a failing provider from asking it in a tight loop. */
  private static final long MIN_WAIT_MS = 250;

  private final RemoteDialer dialer;
  private final ClientCredentials client;
  private final Consumer<String> connection;
  private Future<?> timer;
  private boolean stopped;
  private boolean failing;

  TokenRenewal(RemoteDialer dialer, ClientCredentials client, Consumer<String> connection) {
    this.dialer = dialer;
    this.client = client;
    this.connection = connection;
    this.timer = next();
  }

  private Future<?> next() {
    long waitMs = Math.max(MIN_WAIT_MS, dialer.tokens().freshForMs(client));
    return dialer
        .loop()
        .schedule(
            () -> dialer.context().runOnContext(now -> renew()), waitMs, TimeUnit.MILLISECONDS);
  }

  private void renew() {
    dialer
        .tokens()
        .get(client)
        .onComplete(
            token -> {
              if (stopped) {
                return;
              } else if (token.succeeded()) {
                connection.accept(token.result());
              } else if (!failing) {
                LOG.warn("A link cannot renew its token yet: {}", Failures.describe(token.cause()));
              }
              failing = token.failed();
              timer = next();
            });
  }

  void stop() {
    stopped = true;
    timer.cancel(false);
  }
}
