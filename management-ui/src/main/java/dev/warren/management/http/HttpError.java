package dev.warren.management.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.login.ProviderUnavailable;
import dev.warren.broker.topology.DisabledFeature;
import dev.warren.codec.AmqpException;
import dev.warren.concurrent.Futures;
import io.vertx.core.http.HttpMethod;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An HTTP error response, as RabbitMQ's {@code {error, reason}}. It is expected, so it has no stack
 * trace.
 */
public final class HttpError extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(HttpError.class);

  private final int status;
  private final String error;

  public HttpError(int status, String error, String reason) {
    super(reason, null, false, false);
    this.status = status;
    this.error = error;
  }

  public static HttpError badRequest(String reason) {
    return new HttpError(400, "bad_request", reason);
  }

  public static HttpError notAuthorised(String reason) {
    return new HttpError(401, "not_authorised", reason);
  }

  public static HttpError forbidden(String reason) {
    return new HttpError(403, "forbidden", reason);
  }

  static HttpError methodNotAllowed(String reason) {
    return new HttpError(405, "method_not_allowed", reason);
  }

  public static HttpError notFound() {
    return new HttpError(404, "Object Not Found", "Not Found");
  }

  static HttpError noVhost(HttpMethod method) {
    boolean stores = method.equals(HttpMethod.PUT) || method.equals(HttpMethod.POST);
    return stores ? new HttpError(404, "not_found", "vhost_not_found") : notFound();
  }

  public static HttpError unavailable(String reason) {
    return new HttpError(503, "service_unavailable", reason);
  }

  boolean isDenial() {
    return status == 401 || status == 403;
  }

  /** Returns the thing, or answers 404. */
  public static <T> T found(@Nullable T thing) {
    if (thing == null) {
      throw notFound();
    }
    return thing;
  }

  /** Maps a failure to the error that a client is told. An unexpected one is logged. */
  public static HttpError of(Throwable thrown) {
    Throwable failure = Futures.cause(thrown);
    if (failure instanceof HttpError error) {
      return error;

    } else if (failure instanceof DefinitionException) {
      return badRequest(String.valueOf(failure.getMessage()));
    } else if (failure instanceof TimeoutException
        || failure instanceof RejectedExecutionException) {
      return unavailable("the broker did not answer in time; a change may still take effect");
    } else if (failure instanceof ProviderUnavailable outage) {
      return unavailable(outage.detail());
    } else if (failure instanceof DisabledFeature refusal) {
      return badRequest(refusal.detail());
    } else if (failure instanceof AmqpException refusal) {
      return switch (refusal.code()) {
        case ACCESS_REFUSED -> notAuthorised(refusal.detail());
        case NOT_FOUND -> new HttpError(404, "not_found", refusal.detail());
        case CONNECTION_FORCED, RESOURCE_ERROR, INTERNAL_ERROR -> unavailable(refusal.detail());
        default -> badRequest(refusal.detail());
      };
    }
    LOG.error("An HTTP request failed", failure);
    return new HttpError(500, "internal_server_error", "the node's log has the cause");
  }

  /**
   * Builds the response. Its {@code reason} is as tools expect it, and a {@code message} puts that
   * in plain words if needed.
   */
  public Response answer() {
    String reason = String.valueOf(getMessage());
    ObjectNode body = Json.object().put("error", error).put("reason", reason);
    String plain = PlainErrors.of(reason);
    return Response.json(status, plain.equals(reason) ? body : body.put("message", plain));
  }
}
