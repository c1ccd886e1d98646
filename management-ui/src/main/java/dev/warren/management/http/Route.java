package dev.warren.management.http;

import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP method on one path, with its access rule and its handler.
 *
 * @param path with parameters such as {@code :vhost}, or ending in {@code *}
 * @param action what the audit log calls a success; null if it is not logged
 * @param auditsItself whether the handler enters the request in the audit log before it has an
 *     effect, since some requests have none
 * @param readsOwnBody whether the handler is given the request paused, with its body unread
 */
public record Route(
    HttpMethod method,
    String path,
    Rule rule,
    @Nullable String action,
    boolean auditsItself,
    boolean readsOwnBody,
    Function<Request, CompletableFuture<Response>> handler) {

  public Route {
    List<String> segments = List.of(path.split("/", -1));
    boolean hasVhost = segments.contains(":vhost");
    if (hasVhost && (rule.scope() == Rule.Scope.NONE || rule.tag() == UserTag.ANYONE)) {
      throw new IllegalArgumentException(path + " needs a rule for its vhost");
    } else if (!rule.needs().stream()
        .allMatch(need -> hasVhost && segments.contains(":" + need.parameter()))) {
      throw new IllegalArgumentException(path + " lacks a parameter that its rule names");
    }
  }

  Route followedBy(Supplier<CompletableFuture<?>> step) {
    return new Route(
        method,
        path,
        rule,
        action,
        auditsItself,
        readsOwnBody,
        request ->
            handler.apply(request).thenCompose(answer -> step.get().thenApply(done -> answer)));
  }

  /** The names of the path's parameters, in order. */
  List<String> parameters() {
    return Stream.of(path.split("/", -1))
        .filter(segment -> segment.startsWith(":"))
        .map(segment -> segment.substring(1))
        .toList();
  }

  /** Whether a request for this path would come here if it had this route's method. */
  boolean covers(String requested) {
    return requested.matches(
        Stream.of(path.split("/", -1))
                .map(
                    part ->
                        part.startsWith(":")
                            ? "[^/]+"
                            : part.equals("*") ? ".*" : Pattern.quote(part))
                .collect(Collectors.joining("/"))
            + "/?");
  }

  /** Sorts a literal segment before a parameter, and that before a wildcard. */
  String precedence() {
    return path.replaceAll(":\\w+", "}").replace('*', '~');
  }
}
