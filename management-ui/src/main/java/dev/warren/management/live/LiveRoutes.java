package dev.warren.management.live;

import dev.warren.broker.Broker;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.http.Routes;

/** Declares every route that shows statistics or health. */
public final class LiveRoutes {
  private LiveRoutes() {}

  public static void declare(Routes routes, Broker broker, ManagementOptions options) {
    new OverviewRoute(options).declare(routes);
    NodeRoutes.declare(routes);
    AuthAttemptRoutes.declare(routes);
    VhostRoutes.declare(routes);
    new QueueRoutes().declare(routes);
    ReplicaRoutes.declare(routes);
    new ExchangeRoutes().declare(routes);
    ClientRoutes.declare(routes);
    new NodeChecks(broker).declare(routes);
    QuorumChecks.declare(routes);
    AlivenessCheck.declare(routes);
  }
}
