package dev.warren.management.http;

import dev.warren.broker.Broker;
import dev.warren.broker.login.Undecided;
import dev.warren.concurrent.Futures;
import dev.warren.federation.http.HttpBodies;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes each HTTP request through its steps: cross-site check, login, access rule, body, handler,
 * audit and response.
 */
public final class RequestDispatcher {
  /** Records a request in the audit log, if its route has an action. The futures never fail. */
  public interface Audit {
    /** Enters the request as unconfirmed before it has an effect, which no crash can then hide. */
    CompletableFuture<Void> begun(Request request);

    CompletableFuture<Void> done(Request request);

    /** The request has had no effect. */
    CompletableFuture<Void> refused(Request request);

    /** The request has failed in a way that leaves open whether it has taken effect, or will. */
    CompletableFuture<Void> unconfirmed(Request request, Throwable failure);
  }

  /** How long the rest of a refused body is discarded, so that its sender gets to read why. */
  private static final long LINGER_SECONDS = 2;

  private static final String CALLER = "caller";

  private static final Pattern DOT_SEGMENT = Pattern.compile("/(\\.|%2[eE]){1,2}(/|$)");

  private final Broker broker;
  private final ManagementOptions options;
  private final ResponseHeaders headers;
  private final List<Route> routes;
  private final HttpRuntime runtime;
  private final Authentication authentication;
  private final BodyReader bodyReader;
  private final Router router;
  private final Audit audit;

  public RequestDispatcher(
      Broker broker,
      ManagementOptions options,
      HttpRuntime runtime,
      Authentication authentication,
      Routes routes,
      Audit audit) {
    this.audit = audit;
    this.broker = broker;
    this.options = options;
    this.headers = new ResponseHeaders(options.headers());
    this.routes = routes.all();
    this.runtime = runtime;
    this.authentication = authentication;
    this.bodyReader = new BodyReader(options.maxBodyBytes());
    this.router = Router.router(runtime.vertx());
    this.routes.forEach(this::mount);
    refuse(400, HttpError.badRequest("the request's path or host is malformed"));
    refuse(404, HttpError.notFound());
    router.errorHandler(405, context -> send(context.request(), otherMethod(context)));
  }

  private void mount(Route route) {
    // Clients differ on a slash at the end.
    for (String path :
        route.parameters().isEmpty()
            ? List.of(route.path())
            : List.of(route.path(), route.path() + "/")) {
      var mounted =
          router
              .route(route.method(), options.pathPrefix() + path)
              .handler(context -> serve(route, context));
      if (route.method().equals(HttpMethod.GET)) {
        mounted.method(HttpMethod.HEAD);
      }
    }
  }

  private void refuse(int status, HttpError error) {
    router.errorHandler(status, context -> send(context.request(), error.answer()));
  }

  /** Answers a request for a path that exists, but has no route for its method. */
  private Response otherMethod(RoutingContext context) {
    String path = context.normalizedPath().substring(options.pathPrefix().length());
    String methods =
        routes.stream()
            .filter(route -> route.covers(path))
            .map(
                route ->
                    route.method().equals(HttpMethod.GET) ? "GET, HEAD" : route.method().name())
            .distinct()
            .collect(Collectors.joining(", ", "", ", OPTIONS"));
    return context.request().method().equals(HttpMethod.OPTIONS)
        ? headers.describe(context.request(), methods)
        : HttpError.methodNotAllowed("Method Not Allowed").answer().with("allow", methods);
  }

  public void handle(HttpServerRequest http) {
    headers.addDefaults(http);
    http.pause();
    String path = Objects.requireNonNullElse(http.path(), "");
    String prefix = options.pathPrefix();
    if (!prefix.isEmpty() && (path.equals("/") || path.equals(prefix))) {
      // The console's links are relative, so its address must end in a slash.
      send(http, Response.empty(301).with("location", "/"));
    } else if (DOT_SEGMENT.matcher(path).find()) {
      // The router would resolve it, and to erase the key ".." would delete its stream.
      send(
          http,
          HttpError.badRequest("'.' and '..' cannot be names in a path; give such a key as ?key=")
              .answer());
    } else {
      router.handle(http);
    }
  }

  private void serve(Route route, RoutingContext context) {
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    Futures.logFailure(
        CompletableFuture.completedFuture(context)
            .thenCompose(same -> admit(route, context, answered))
            .thenCompose(request -> runAudited(request, context))
            .exceptionally(failure -> refusal(route, context, failure))
            .thenAcceptAsync(
                answer ->
                    send(context.request(), answer)
                        .onComplete(sent -> answered.complete(sent.succeeded())),
                runtime.loop()),
        "answer an HTTP request");
  }

  private CompletableFuture<Response> runAudited(Request request, RoutingContext context) {
    CompletableFuture<Request> entered =
        request.route().action() == null || request.route().auditsItself()
            ? CompletableFuture.completedFuture(request)
            : request.auditBeginning().thenApply(noted -> request);
    return entered
        .thenCompose(
            same -> Undecided.retry(runtime.loop(), () -> request.route().handler().apply(request)))
        .thenCompose(answer -> answered(request, answer))
        .exceptionallyCompose(failure -> failed(request, context, failure));
  }

  private CompletableFuture<Response> answered(Request request, Response answer) {
    return (answer.status() < 300 ? audit.done(request) : audit.refused(request))
        .thenApply(noted -> answer);
  }

  private CompletableFuture<Response> failed(
      Request request, RoutingContext context, Throwable failure) {
    Response answer = refusal(request.route(), context, failure);
    return (answer.status() >= 500 ? audit.unconfirmed(request, failure) : audit.refused(request))
        .thenApply(noted -> answer);
  }

  /** The audit log gets the route and not the path, which may hold a password or a record's key. */
  private Response refusal(Route route, RoutingContext context, Throwable failure) {
    HttpError error = HttpError.of(failure);
    if (context.get(CALLER) instanceof Caller caller) {
      authentication.auditIfRefusal(
          context.request(),
          caller,
          context.pathParam("vhost"),
          route.method() + " " + route.path(),
          error);
    }
    return error.answer();
  }

  private CompletableFuture<Request> admit(
      Route route, RoutingContext context, CompletableFuture<Boolean> answered) {
    boolean open = route.rule().tag() == UserTag.ANYONE;
    // Another site may link to the console's pages.
    if ((!open || !route.method().equals(HttpMethod.GET))
        && !headers.allowsOriginOf(context.request())) {
      CsrfGuard.refuseCrossSite(context.request());
    }
    if (open) {
      return withBody(route, context, null, answered);
    }
    return authentication
        .identify(context.request())
        .thenCompose(
            caller -> {
              context.put(CALLER, caller);
              if (!broker.nodes().hasMajority()) {
                context.response().putHeader("x-warren-majority", "lost");
              }
              return Undecided.retry(
                  runtime.loop(),
                  () -> {
                    route.rule().check(caller, route.method(), route.path(), context.pathParams());
                    StandbyGuard.check(broker.topology().role(), route, context.pathParams());
                    return withBody(route, context, caller, answered);
                  });
            });
  }

  private CompletableFuture<Request> withBody(
      Route route,
      RoutingContext context,
      @Nullable Caller caller,
      CompletableFuture<Boolean> answered) {
    CompletableFuture<byte[]> read =
        route.readsOwnBody()
            ? CompletableFuture.completedFuture(new byte[0])
            : bodyReader.read(context, caller == null);
    return read.thenApply(
        body ->
            new Request(broker, options, runtime, route, context, caller, body, answered, audit));
  }

  private Future<Void> send(HttpServerRequest http, Response answer) {
    HttpServerResponse response = http.response();
    if (response.closed() || response.ended()) {
      return Future.failedFuture("the client has gone");
    }
    answer.headers().forEach(response::putHeader);
    String location = answer.headers().getOrDefault("location", "");
    if (location.startsWith("/")) {
      response.putHeader("location", options.pathPrefix() + location);
    }
    if (answer.status() == 401 && !CsrfGuard.isConsole(http)) {
      response.putHeader(
          "www-authenticate",
          (options.signIn().takesPasswords() ? "Basic" : "Bearer")
              + " realm=\"RabbitMQ Management\"");
    } else if (answer.status() == 429 && !answer.headers().containsKey("retry-after")) {
      response.putHeader("retry-after", Long.toString(FailedLogins.WINDOW.toSeconds()));
    }
    headers.addCors(http);
    Future<Void> sent =
        HttpBodies.send(response.setStatusCode(answer.status()), response.headers(), answer.body());
    if (!http.isEnded()) {
      http.handler(discarded -> {}).resume();
      Futures.after(
          runtime.loop(),
          TimeUnit.SECONDS.toMillis(LINGER_SECONDS),
          () -> closeIfStillSending(http));
    }
    return sent;
  }

  private static void closeIfStillSending(HttpServerRequest http) {
    if (!http.isEnded()) {
      http.connection().close();
    }
  }
}
