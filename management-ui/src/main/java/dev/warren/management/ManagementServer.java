package dev.warren.management;

import dev.warren.broker.Broker;
import dev.warren.broker.report.ProcessReport;
import dev.warren.federation.link.Links;
import dev.warren.federation.mesh.Mesh;
import dev.warren.management.audit.AuditLog;
import dev.warren.management.console.ConsoleRoutes;
import dev.warren.management.contracts.ContractRoutes;
import dev.warren.management.erasure.ErasureRoutes;
import dev.warren.management.http.Authentication;
import dev.warren.management.http.HttpRuntime;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.http.OperatorLogin;
import dev.warren.management.http.PortOptions;
import dev.warren.management.http.RequestDispatcher;
import dev.warren.management.http.Routes;
import dev.warren.management.http.ScrapeLogin;
import dev.warren.management.links.LinkRoutes;
import dev.warren.management.links.ReloadRoute;
import dev.warren.management.live.LiveRoutes;
import dev.warren.management.members.MemberRoutes;
import dev.warren.management.mesh.MeshRoutes;
import dev.warren.management.messages.Jobs;
import dev.warren.management.messages.MessageRoutes;
import dev.warren.management.messages.StreamRoutes;
import dev.warren.management.messages.TransferJob;
import dev.warren.management.metrics.MetricsEndpoint;
import dev.warren.management.policies.LimitRoutes;
import dev.warren.management.policies.ParameterRoutes;
import dev.warren.management.policies.PolicyRoutes;
import dev.warren.management.rest.MessagingRoutes;
import dev.warren.management.rest.OpenDeliveries;
import dev.warren.management.standby.StandbyRoutes;
import dev.warren.management.topology.BindingRoutes;
import dev.warren.management.topology.DeclarationRoutes;
import dev.warren.management.topology.RoutingProbe;
import dev.warren.management.trail.TrailRoutes;
import dev.warren.management.transfer.BackupRoutes;
import dev.warren.management.transfer.DefinitionRoutes;
import dev.warren.management.users.LoginRoutes;
import dev.warren.management.users.PermissionRoutes;
import dev.warren.management.users.UserRoutes;
import dev.warren.server.tls.Tls;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Wires together everything that is served over HTTP: the API, the console, REST messaging and
 * metrics.
 */
public final class ManagementServer implements AutoCloseable {
  private final Broker broker;
  private final Links links;
  private final Mesh mesh;
  private final ManagementOptions options;
  private final HttpRuntime runtime = new HttpRuntime();
  private final Jobs jobs;
  private final MemberRoutes members;
  private final TrailRoutes trail;
  private final AuditLog audit;
  private final OpenDeliveries openDeliveries;
  private @Nullable Authentication authentication;
  private @Nullable RequestDispatcher dispatcher;
  private @Nullable MetricsEndpoint metrics;
  private volatile @Nullable OperatorLogin operator;

  /** Starts only what must run whether or not a request ever comes. */
  public ManagementServer(Broker broker, Links links, Mesh mesh, ManagementOptions options) {
    this.broker = broker;
    this.links = links;
    this.mesh = mesh;
    this.options = options;
    this.jobs = new Jobs(broker.nodes());
    this.openDeliveries = new OpenDeliveries(broker.nodes(), runtime.loop());
    this.members = new MemberRoutes(broker.nodes());
    this.trail = new TrailRoutes(broker, links, mesh);
    this.audit = new AuditLog(broker, options.dataDirectory());
  }

  private void declare(Routes routes, Authentication authentication) {
    new ConsoleRoutes().declare(routes);
    new LoginRoutes(authentication).declare(routes);
    LiveRoutes.declare(routes, broker, options);
    MessageRoutes.declare(routes);
    MessagingRoutes.declare(routes, openDeliveries, options);
    jobs.declare(routes);
    TransferJob.declare(routes, jobs);
    StreamRoutes.declare(routes, jobs);
    new ErasureRoutes(mesh).declare(routes);
    members.declare(routes);
    trail.declare(routes);
    new MeshRoutes(links, mesh).declare(routes);
    StandbyRoutes.declare(routes);
    AboutRoutes.declare(routes);
    UserRoutes.declare(routes);
    PermissionRoutes.declare(routes);
    DeclarationRoutes.declare(routes);
    BindingRoutes.declare(routes);
    RoutingProbe.declare(routes);
    PolicyRoutes.declare(routes);
    LimitRoutes.declare(routes);
    ContractRoutes.declare(routes);
    DefinitionRoutes.declare(routes);
    BackupRoutes.declare(routes);
    new LinkRoutes(links).declare(routes);
    ReloadRoute.declare(routes);
    audit.declare(routes);
    ParameterRoutes.declare(routes, options);
    LinkRoutes.awaitStops(routes, links);
  }

  /** Opens a port for the API and the console, and returns its number. */
  public int listen(HttpPort port) throws IOException {
    return listen(port, "", request -> dispatcher().handle(request));
  }

  private int listen(HttpPort port, String protocolSuffix, Handler<HttpServerRequest> handler)
      throws IOException {
    Tls tls = port.tls();
    int number =
        runtime.listen(
            port.address(), tls == null ? null : tls::newHandler, port.options(), handler);
    var listener =
        new ProcessReport.Listener(
            (tls == null ? "http" : "https") + protocolSuffix,
            port.address().getHostString(),
            number,
            tls != null);
    if (tls == null) {
      broker.monitoring().listening(listener);
    } else {
      broker.monitoring().listening(listener, tls::expiry);
    }
    return number;
  }

  /**
   * Opens a free port on loopback that admits the operator and nobody else, so that its tools work
   * whatever the settings say of the API's ports. Returns its URL, which holds the login.
   */
  public String listenForOperator() throws IOException {
    OperatorLogin login = new OperatorLogin();
    operator = login;
    String host = "127.0.0.1";
    int port =
        runtime.listen(
            new InetSocketAddress(host, 0),
            null,
            PortOptions.DEFAULT,
            request -> {
              if (login.isCarriedBy(request)) {
                dispatcher().handle(request);
              } else {
                request.response().setStatusCode(401).putHeader("connection", "close").end();
              }
            });
    return login.urlAt(host + ":" + port + options.pathPrefix());
  }

  /** Opens a port for Prometheus, and returns its number. All such ports share one endpoint. */
  public int listenForScrapes(HttpPort port, MetricsEndpoint.Options paths, boolean needsLogin)
      throws IOException {
    MetricsEndpoint endpoint =
        metrics == null ? new MetricsEndpoint(broker, links, mesh, options, paths) : metrics;
    metrics = endpoint;
    return listen(
        port,
        "/prometheus",
        needsLogin
            ? request -> ScrapeLogin.admit(request, authentication(), runtime, endpoint)
            : endpoint);
  }

  private Authentication authentication() {
    if (authentication == null) {
      authentication = new Authentication(broker, options, runtime, () -> operator);
    }
    return authentication;
  }

  /** Made for the first request, so that a start does not pay for the routes. */
  private RequestDispatcher dispatcher() {
    if (dispatcher == null) {

      Routes routes = new Routes();
      declare(routes, authentication());
      dispatcher = new RequestDispatcher(broker, options, runtime, authentication(), routes, audit);
    }
    return dispatcher;
  }

  @Override
  public void close() {
    runtime.close();
    if (metrics != null) {
      metrics.close();
    }
    audit.close();
  }
}
