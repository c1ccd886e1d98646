package dev.warren.management.contracts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.ContractDefinition;
import dev.warren.broker.contract.ContractHistory;
import dev.warren.broker.contract.ContractVersion;
import dev.warren.broker.login.Resource;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.management.definitions.ContractRevision;
import dev.warren.management.http.GuardedCommit;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.UserTag;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sets a contract's next version, lists its versions, and goes back to one. */
public final class ContractChanges {
  private ContractChanges() {}

  /**
   * A contract stops other users' messages, so the tag is not enough: whoever sets, replaces or
   * deletes one must be able to configure its exchange.
   */
  public static void guard(Request request, @Nullable Parameter parameter) {
    if (parameter == null
        || !parameter.component().equals(Contract.COMPONENT)
        || request.caller().is(UserTag.ADMINISTRATOR)) {
      return;
    }
    String exchange = ContractDefinition.read(parameter.json()).exchange();
    String resource = exchange.isEmpty() ? "amq.default" : exchange;
    if (!request.caller().may(request.vhost(), Action.CONFIGURE, Resource.EXCHANGE, resource)) {
      throw HttpError.notAuthorised(
          "a contract needs configure access to its exchange '" + resource + "'");
    }
  }

  /** Sets a contract whose value has been checked. A breaking change answers 409 unless forced. */
  public static Response put(Request request, Parameter wanted) {
    Parameter current = stored(request);
    guard(request, current);
    guard(request, wanted);
    boolean forced =
        request.flag(ContractRevision.FORCE)
            || request.fields().flag(ContractRevision.FORCE, false);
    ContractRevision revision = new ContractRevision(request.topology(), wanted);
    if (!revision.breaking().isEmpty()) {
      if (!forced) {
        throw new HttpError(409, "breaking_change", revision.objection());
      }
      request.auditAhead(Contract.COMPONENT + " " + wanted.name() + " (forced)");
    }
    GuardedCommit.run(
        () ->
            request.commit(
                new Change.ReplaceParameter(wanted, current == null ? "" : current.json()),
                revision.toHistory(request.caller().name())),
        () -> GuardedCommit.requireStored(request.topology(), wanted));
    return Response.stored(current != null);
  }

  private static @Nullable Parameter stored(Request request) {
    return request
        .topology()
        .parameter(request.path("vhost"), Contract.COMPONENT, request.path("name"));
  }

  private static ContractHistory history(Request request) {
    HttpError.found(stored(request));
    return request.vhost().contracts().history(request.path("name"));
  }

  /** Lists the versions, newest first. */
  static Response versions(Request request) {
    List<ObjectNode> all = new ArrayList<>();
    for (ContractVersion version : history(request).versions()) {
      ObjectNode json =
          Json.object()
              .put("version", version.number())
              .put("timestamp", version.timeMs() == 0 ? null : Long.valueOf(version.timeMs()))
              .put("user", version.user().isEmpty() ? null : version.user());
      json.set("breaking", Json.texts(version.breaking()));
      all.add(0, json.setAll(ContractRoutes.json(version.definition())));
    }
    return Response.json(Json.array(all));
  }

  /** Sets an earlier version's value again, under the next number. */
  static Response rollBack(Request request) {
    ContractHistory history = history(request);
    request.fields().checkKeys(Set.of("version", ContractRevision.FORCE));
    long number = request.fields().count("version", history.number() - 1, Long.MAX_VALUE);
    ContractVersion version =
        history
            .version(number)
            .orElseThrow(
                () ->
                    HttpError.badRequest(
                        "contract '%s' has no version %d: its history goes from %d to %d"
                            .formatted(
                                request.path("name"),
                                number,
                                history.versions().get(0).number(),
                                history.number())));
    put(
        request,
        new Parameter(
            request.path("vhost"), Contract.COMPONENT, request.path("name"), version.json()));
    return Response.json(
        Json.object().put("version", history(request).number()).put("restored", number));
  }
}
