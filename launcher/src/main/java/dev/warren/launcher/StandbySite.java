package dev.warren.launcher;

import dev.warren.broker.Broker;
import dev.warren.broker.topology.SiteRole;
import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.StandbyDialer;
import dev.warren.launcher.settings.Settings;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Acts on the setting {@code standby.of} while a node starts. */
final class StandbySite {
  /** How long a primary keeps its ports closed to learn whether it has been replaced meanwhile. */
  private static final long MEETING_SECONDS = 3;

  private final Broker broker;
  private final String name;
  private final @Nullable StandbyDialer dialer;

  StandbySite(Vertx vertx, Broker broker, Settings settings) {
    this.broker = broker;
    String configured = settings.identity().clusterName();
    name = configured.isEmpty() ? settings.identity().firstNodeName() : configured;
    dialer =
        settings.standbyOf().isEmpty()
            ? null
            : new StandbyDialer(vertx, broker, settings.standbyOf(), settings.linkDefaults().tls());
  }

  void takeRole() throws IOException {
    try {
      broker.standby().configure(name, dialer != null).join();
    } catch (CompletionException e) {
      throw new IOException(Futures.cause(e).getMessage(), e);
    }
  }

  /** Until then a standby has its own default user, so that an operator can watch it. */
  boolean hasPrimarysDefinitions() {
    SiteRole role = broker.topology().role();
    return role.isStandby() && role.family() != 0;
  }

  void dial() {
    if (dialer != null) {
      dialer.start().completeOnTimeout(null, MEETING_SECONDS, TimeUnit.SECONDS).join();
    }
  }

  void stop() {
    if (dialer != null) {
      dialer.stop();
    }
  }
}
