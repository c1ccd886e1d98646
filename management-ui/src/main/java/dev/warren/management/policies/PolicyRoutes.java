package dev.warren.management.policies;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.topology.Change;
import dev.warren.management.definitions.PolicyJson;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Restriction;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.definition.QueueDefinition;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists, sets and deletes policies and operator policies, and shows which of them a queue obeys.
 */
public final class PolicyRoutes {
  private static final Rule VIEW = Rule.MANAGEMENT.inVhost();

  private final boolean operator;

  private PolicyRoutes(boolean operator) {
    this.operator = operator;
  }

  public static void declare(Routes routes) {
    new PolicyRoutes(false).declare(routes, "/api/policies", Rule.POLICYMAKER.inVhost(), "policy");
    new PolicyRoutes(true)
        .declare(routes, "/api/operator-policies", Rule.ADMINISTRATOR, "operator_policy");
    routes.get("/api/queues/:vhost/:name/policy", VIEW).blocking(PolicyRoutes::explain);
  }

  private void declare(Routes routes, String base, Rule rule, String kind) {
    routes.get(base, VIEW).blocking(this::list);
    routes.get(base + "/:vhost", VIEW).blocking(this::list);
    String one = base + "/:vhost/:name";
    routes
        .get(one, rule.orViewer())
        .blocking(
            request -> Listing.one(request, PolicyJson.write(HttpError.found(named(request)))));
    routes.get(one + "/matches", VIEW).blocking(this::matches);
    routes.postUnaudited(one + "/preview", rule.orViewer()).blocking(this::preview);
    routes.put(one, rule, kind + ".put").blocking(this::put);
    routes.delete(one, rule, kind + ".delete").blocking(this::delete);
  }

  private Stream<Policy> all(Request request) {
    return request.vhosts().stream()
        .flatMap(vhost -> vhost.policies().all().stream())
        .filter(policy -> policy.operator() == operator);
  }

  private @Nullable Policy named(Request request) {
    return all(request)
        .filter(policy -> policy.name().equals(request.path("name")))
        .findAny()
        .orElse(null);
  }

  private Response list(Request request) {
    return Listing.of(
        request, all(request).map(PolicyJson::write).toList(), "priority", "vhost", "name");
  }

  private void checkRestriction(Request request) {
    if (operator) {
      Restriction.OPERATOR_POLICY_CHANGES.check(request);
    }
  }

  private Response put(Request request) {
    checkRestriction(request);
    boolean existed = named(request) != null;
    request.commit(new Change.PutPolicy(given(request)));
    return Response.stored(existed);
  }

  private Policy given(Request request) {
    return PolicyJson.read(request.path("vhost"), operator, request.path("name"), request.fields());
  }

  private Response matches(Request request) {
    return Response.json(PolicyMatches.of(request.vhost(), HttpError.found(named(request))));
  }

  private Response preview(Request request) {
    return Response.json(PolicyMatches.of(request.vhost(), given(request)));
  }

  private Response delete(Request request) {
    checkRestriction(request);
    Policy policy = HttpError.found(named(request));
    request.commit(new Change.RemovePolicy(policy.vhost(), operator, policy.name()));
    return Response.NO_CONTENT;
  }

  private static Response explain(Request request) {
    QueueDefinition queue = request.queue().definition();
    Policies policies = request.vhost().policies().over(queue.arguments());
    ObjectNode answer = Json.object().putNull("policy").putNull("operator_policy");
    ArrayNode shadowed = answer.putArray("shadowed");
    for (Policy policy : policies.matching(queue.name(), queue.type())) {
      String place = policy.operator() ? "operator_policy" : "policy";
      if (answer.hasNonNull(place)) {
        shadowed.add(PolicyJson.write(policy).put("operator", policy.operator()));
      } else {
        answer.set(place, PolicyJson.write(policy));
      }
    }
    return Response.json(
        answer.set("effective", TableJson.write(policies.forQueue(queue.name(), queue.type()))));
  }
}
