package dev.warren.management.policies;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ClusterName;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.TrailParameter;
import dev.warren.codec.Octets;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.shovel.LoopDetector;
import dev.warren.management.contracts.ContractChanges;
import dev.warren.management.definitions.ParameterJson;
import dev.warren.management.http.GuardedCommit;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.http.UserTag;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lists, sets and deletes runtime parameters: those of virtual hosts, and global ones such as the
 * cluster's name.
 */
public final class ParameterRoutes {
  private static final Rule RULE = Rule.POLICYMAKER.inVhost();

  private ParameterRoutes() {}

  public static void declare(Routes routes, ManagementOptions options) {
    for (String path : List.of("", "/:component", "/:component/:vhost")) {
      routes.get("/api/parameters" + path, RULE).blocking(ParameterRoutes::list);
    }
    routes
        .get("/api/global-parameters", RULE)
        .blocking(request -> list(request, Parameter::isGlobal));
    declareOne(routes, "/api/parameters/:component/:vhost/:name", "parameter");
    ParameterAliases.declare(routes, RULE);
    declareOne(routes, "/api/global-parameters/:name", "global_parameter");

    routes
        .get("/api/cluster-name", Rule.MANAGEMENT)
        .blocking(
            request ->
                Response.json(Json.object().put("name", options.clusterName(request.topology()))));
    routes
        .put("/api/cluster-name", Rule.ADMINISTRATOR, "cluster_name.put")
        .blocking(ParameterRoutes::rename);
  }

  private static void declareOne(Routes routes, String path, String kind) {
    routes
        .get(path, RULE)
        .blocking(request -> Listing.one(request, json(request, HttpError.found(named(request)))));
    routes.put(path, RULE, kind + ".put").blocking(ParameterRoutes::put);
    routes.delete(path, RULE, kind + ".delete").blocking(ParameterRoutes::delete);
  }

  private static Response list(Request request) {
    Set<String> vhosts = request.vhostNames();
    return list(
        request,
        parameter ->
            vhosts.contains(parameter.vhost())
                && (!request.hasPath("component")
                    || parameter.component().equals(request.path("component"))));
  }

  private static Response list(Request request, Predicate<Parameter> wanted) {
    return Listing.of(
        request,
        request.topology().parameters().stream()
            .filter(wanted)
            .map(each -> json(request, each))
            .toList(),
        "vhost",
        "component",
        "name");
  }

  private static JsonNode json(Request request, Parameter parameter) {
    ObjectNode entry = ParameterJson.write(parameter);
    if (parameter.component().equals(WebhookSpec.COMPONENT)) {
      boolean administrator = request.caller().is(UserTag.ADMINISTRATOR);
      return entry.set("value", WebhookSecrets.masked(entry.path("value"), administrator));
    }
    return isContract(parameter.component()) || showsPasswords(request)
        ? entry
        : entry.set("value", Passwords.masked(entry.path("value")));
  }

  /**
   * Tools such as Terraform compare what they read with what they wrote, and an administrator could
   * export the passwords anyway. The console and the command line keep them off the screen.
   */
  private static boolean showsPasswords(Request request) {
    return request.caller().is(UserTag.ADMINISTRATOR)
        && !request.caller().isInConsole()
        && !request.flag("masked");
  }

  /** A schema holds no password, but its patterns may look like URIs with one. */
  private static boolean isContract(String component) {
    return component.equals(Contract.COMPONENT);
  }

  private static @Nullable Parameter named(Request request) {
    return request.hasPath("vhost")
        ? request
            .topology()
            .parameter(request.path("vhost"), request.path("component"), request.path("name"))
        : request.topology().parameter(Parameter.GLOBAL, "", request.path("name"));
  }

  /**
   * Requires an administrator, since a peer gets what it asks of the mesh's exchanges, whatever the
   * caller may read.
   */
  private static void guardMesh(Request request) {
    boolean ofMesh =
        request.hasPath("vhost")
            ? request.path("component").equals(MeshParameters.MESH_PEER)
            : request.path("name").equals(MeshParameters.MESH_EXCHANGES);
    if (ofMesh && !request.caller().is(UserTag.ADMINISTRATOR)) {
      throw HttpError.notAuthorised("Only an administrator can change the event mesh");
    }
  }

  private static boolean isWebhook(Request request) {
    return request.hasPath("vhost") && request.path("component").equals(WebhookSpec.COMPONENT);
  }

  /** Requires an administrator, since a webhook can call any address that this node can reach. */
  private static void guardWebhooks(Request request) {
    if (isWebhook(request) && !request.caller().is(UserTag.ADMINISTRATOR)) {
      throw HttpError.notAuthorised("Only an administrator can change a webhook");
    }
  }

  /** Requires an administrator, since the limits are those of every virtual host's trail. */
  private static void guardTrail(Request request) {
    if (!request.hasPath("vhost")
        && request.path("name").equals(TrailParameter.NAME)
        && !request.caller().is(UserTag.ADMINISTRATOR)) {
      throw HttpError.notAuthorised("Only an administrator can change the limits of the trail");
    }
  }

  private static Response put(Request request) {
    guardMesh(request);
    guardWebhooks(request);
    guardTrail(request);
    Parameter current = named(request);
    JsonNode stored = current == null ? Json.object() : current.value();
    JsonNode given = request.fields().required("value");
    JsonNode asGiven = given.deepCopy();
    boolean verbatim = request.hasPath("component") && isContract(request.path("component"));
    JsonNode value =
        isWebhook(request)
            ? WebhookSecrets.restored(given, stored)
            : verbatim ? given : Passwords.restored(given, stored);
    Fields entry = Fields.of(Json.object().set("value", value));
    String name = request.path("name");
    Parameter parameter =
        request.hasPath("vhost")
            ? ParameterJson.read(request.path("vhost"), request.path("component"), name, entry)
            : ParameterJson.readGlobal(name, entry);

    if (parameter.component().equals(ShovelJson.COMPONENT)) {
      LoopDetector.refuse(request.broker(), parameter);
    }
    if (current == null) {
      request
          .broker()
          .services()
          .rules()
          .counts()
          .checkParameter(request.topology(), 0, parameter.component());
    }
    Parameter wanted = parameter.by(request.caller().principal().asAuthor());
    if (verbatim) {
      return ContractChanges.put(request, wanted);
    }
    if (current == null || value.equals(asGiven)) {
      request.commit(new Change.PutParameter(wanted));
    } else {
      // A secret that was copied from the former value must not overwrite a newer one.
      GuardedCommit.run(
          () -> request.commit(new Change.ReplaceParameter(wanted, current.json())),
          () -> GuardedCommit.requireStored(request.topology(), wanted));
    }
    return Response.stored(current != null);
  }

  private static Response delete(Request request) {
    guardMesh(request);
    guardWebhooks(request);
    guardTrail(request);
    Parameter parameter = HttpError.found(named(request));
    ContractChanges.guard(request, parameter);
    request.commit(
        new Change.RemoveParameter(parameter.vhost(), parameter.component(), parameter.name()));
    return Response.NO_CONTENT;
  }

  private static Response rename(Request request) {
    String name = request.fields().text("name");
    if (name.isEmpty() || !Octets.fitsShortString(name)) {
      throw HttpError.badRequest("'name' must be 1 to 255 bytes long");
    }
    request.auditAhead(name);
    request.commit(
        new Change.PutParameter(
            ParameterJson.readGlobal(
                    ClusterName.PARAMETER, Fields.of(Json.object().put("value", name)))
                .by(request.caller().principal().asAuthor())));
    return Response.NO_CONTENT;
  }
}
