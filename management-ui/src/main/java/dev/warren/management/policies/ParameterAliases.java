package dev.warren.management.policies;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldTable;
import dev.warren.management.definitions.LimitsJson;
import dev.warren.management.definitions.ParameterJson;
import dev.warren.management.definitions.PolicyJson;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Restriction;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Serves limits and operator policies under {@code /api/parameters} too, since RabbitMQ keeps them
 * as parameters. As at their own routes, only an administrator changes them.
 */
final class ParameterAliases {
  private static final String LIMITS_NAME = "limits";
  private static final List<String> LIMITS = List.of("max-connections", "max-queues");

  private final String component;

  private ParameterAliases(String component) {
    this.component = component;
  }

  static void declare(Routes routes, Rule rule) {
    new ParameterAliases(ParameterJson.VHOST_LIMITS).declare(routes, rule, "vhost_limit");
    new ParameterAliases(ParameterJson.OPERATOR_POLICY).declare(routes, rule, "operator_policy");
  }

  private void declare(Routes routes, Rule rule, String kind) {
    String base = "/api/parameters/" + component;
    for (String path : List.of(base, base + "/:vhost")) {
      routes.get(path, rule).blocking(request -> Listing.of(request, all(request).toList()));
    }
    String one = base + "/:vhost/:name";
    routes
        .get(one, rule)
        .blocking(request -> Listing.one(request, named(request).orElseThrow(HttpError::notFound)));
    routes.put(one, rule, kind + ".put").blocking(this::put);
    routes.delete(one, rule, kind + ".delete").blocking(this::delete);
  }

  private boolean isLimits() {
    return component.equals(ParameterJson.VHOST_LIMITS);
  }

  private Stream<ObjectNode> all(Request request) {
    return request.vhosts().stream().flatMap(vhost -> isLimits() ? limits(vhost) : policies(vhost));
  }

  private Stream<ObjectNode> limits(VirtualHost vhost) {
    return Stream.of(vhost.definition().limits())
        .filter(limits -> !limits.isEmpty())
        .map(
            limits ->
                ParameterJson.write(vhost.name(), component, LIMITS_NAME, TableJson.write(limits)));
  }

  private Stream<ObjectNode> policies(VirtualHost vhost) {
    return vhost.policies().all().stream()
        .filter(Policy::operator)
        .map(
            policy ->
                ParameterJson.write(
                    vhost.name(),
                    component,
                    policy.name(),
                    PolicyJson.write(policy).remove(List.of("vhost", "name"))));
  }

  private Optional<ObjectNode> named(Request request) {
    return all(request)
        .filter(entry -> entry.path("name").asText().equals(request.path("name")))
        .findAny();
  }

  private void guard(Request request) {
    if (!request.caller().is(UserTag.ADMINISTRATOR)) {
      throw HttpError.notAuthorised(
          "Only an administrator can change limits and operator policies");
    } else if (!isLimits()) {
      Restriction.OPERATOR_POLICY_CHANGES.check(request);
    }
  }

  private Response put(Request request) {
    guard(request);
    boolean existed = named(request).isPresent();
    Fields value = Fields.of(request.fields().required("value"));
    if (!isLimits()) {
      request.commit(
          new Change.PutPolicy(
              PolicyJson.read(request.path("vhost"), true, request.path("name"), value)));
    } else if (request.path("name").equals(LIMITS_NAME)) {
      setLimits(request, LimitsJson.readForVhost(value));
    } else {
      throw HttpError.badRequest(
          "the parameter for a vhost's limits is named '" + LIMITS_NAME + "'");
    }
    return Response.stored(existed);
  }

  private Response delete(Request request) {
    guard(request);
    if (named(request).isEmpty()) {
      throw HttpError.notFound();
    } else if (isLimits()) {
      setLimits(request, FieldTable.EMPTY);
    } else {
      request.commit(new Change.RemovePolicy(request.path("vhost"), true, request.path("name")));
    }
    return Response.NO_CONTENT;
  }

  private static void setLimits(Request request, FieldTable limits) {
    request.commit(
        LIMITS.stream()
            .map(
                limit ->
                    new Change.SetVhostLimit(request.path("vhost"), limit, limits.number(limit)))
            .toArray(Change[]::new));
  }
}
