package dev.warren.management.http;

import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where routes are declared, in any order. Each has a rule, and one that changes something has an
 * action for the audit log, such as {@code queue.delete}.
 */
public final class Routes {
  private final Map<String, Route> routes = new TreeMap<>();
  private CompletableFuture<?> lastInLine = CompletableFuture.completedFuture(null);

  /** A route that still lacks its handler, which may throw an {@link HttpError}. */
  public final class Declaration {
    private final HttpMethod method;
    private final String path;
    private final Rule rule;
    private final @Nullable String action;
    private boolean auditsItself;

    private Declaration(HttpMethod method, String path, Rule rule, @Nullable String action) {
      this.method = method;
      this.path = path;
      this.rule = rule;
      this.action = action;
    }

    /**
     * Marks a route whose requests may only read. Its handler calls {@link Request#auditBeginning}
     * for one that writes.
     */
    public Declaration auditedByHandler() {
      auditsItself = true;
      return this;
    }

    /** Runs on a worker, and may wait. */
    public void blocking(Function<Request, Response> handler) {
      async(
          request ->
              CompletableFuture.supplyAsync(
                  () -> handler.apply(request), request.runtime().workers()));
    }

    /** As {@link #blocking}, but one such handler at a time, for read-modify-write. */
    public void oneAtATime(Function<Request, Response> handler) {
      async(
          request -> {
            CompletableFuture<Response> answer =
                lastInLine.handleAsync(
                    (before, failure) -> handler.apply(request), request.runtime().workers());
            lastInLine = answer;
            return answer;
          });
    }

    /**
     * Starts on {@link HttpRuntime#loop}, and must not wait. A future of the broker's may complete
     * on a shard's thread, so go on from it with {@link HttpRuntime#workers}.
     */
    public void async(Function<Request, CompletableFuture<Response>> handler) {
      add(new Route(method, path, rule, action, auditsItself, false, handler));
    }

    /** As {@link #async}, for a handler that reads the body from {@link Request#http} itself. */
    public void streaming(Function<Request, CompletableFuture<Response>> handler) {
      add(new Route(method, path, rule, action, auditsItself, true, handler));
    }

    private void add(Route route) {
      if (routes.put(route.precedence() + " " + method, route) != null) {
        throw new IllegalArgumentException(method + " " + path + " is declared twice");
      }
    }
  }

  public Declaration get(String path, Rule rule) {
    return new Declaration(HttpMethod.GET, path, rule, null);
  }

  public Declaration put(String path, Rule rule, String action) {
    return new Declaration(HttpMethod.PUT, path, rule, action);
  }

  public Declaration post(String path, Rule rule, String action) {
    return new Declaration(HttpMethod.POST, path, rule, action);
  }

  /** Declares a POST that is not audited: a query that needs a body, or message traffic. */
  public Declaration postUnaudited(String path, Rule rule) {
    return new Declaration(HttpMethod.POST, path, rule, null);
  }

  public Declaration patch(String path, Rule rule, String action) {
    return new Declaration(HttpMethod.PATCH, path, rule, action);
  }

  public Declaration delete(String path, Rule rule, String action) {
    return new Declaration(HttpMethod.DELETE, path, rule, action);
  }

  /**
   * Makes the routes declared so far with these audit actions take a last step before they answer.
   */
  public void finishWith(Set<String> actions, Supplier<CompletableFuture<?>> step) {
    routes.replaceAll(
        (key, route) ->
            route.action() != null && actions.contains(route.action())
                ? route.followedBy(step)
                : route);
  }

  /** In the order in which they are tried. */
  public List<Route> all() {
    return List.copyOf(routes.values());
  }
}
