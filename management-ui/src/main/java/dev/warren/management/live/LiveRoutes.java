package dev.warren.management.live;

import dev.warren.broker.Broker;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.http.Routes;

/** Every route that shows figures or health. */
public final class LiveRoutes {
  private LiveRoutes() {}

  public static void declare(Routes routes, Broker broker, ManagementOptions options) {
    new OverviewRoute(options).declare(routes);
    NodeRoutes.declare(routes);
    VhostRoutes.declare(routes);
    QueueRoutes.declare(routes);
    ExchangeRoutes.declare(routes);
    ClientRoutes.declare(routes);
    new NodeChecks(broker).declare(routes);
    QuorumChecks.declare(routes);
    AlivenessCheck.declare(routes);
  }
}
