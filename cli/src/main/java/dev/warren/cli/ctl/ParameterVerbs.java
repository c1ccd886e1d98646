package dev.warren.cli.ctl;

import static dev.warren.cli.ctl.Call.quoted;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import java.util.List;

/** The rabbitmqctl commands for policies and runtime parameters. */
final class ParameterVerbs {
  private static final String POLICIES = "policies";
  private static final String OPERATOR_POLICIES = "operator-policies";
  private static final String POLICY_COLUMNS = "vhost name pattern apply-to definition priority";

  static final List<Verb> ALL =
      List.of(
          new Verb(
              "set_policy <name> <pattern> <definition>",
              call -> setPolicy(call, POLICIES, "policy")),
          new Verb("clear_policy <name>", call -> clearPolicy(call, POLICIES, "policy")),
          new Verb("list_policies", call -> listPolicies(call, POLICIES, "policies")),
          new Verb(
              "set_operator_policy <name> <pattern> <definition>",
              call -> setPolicy(call, OPERATOR_POLICIES, "operator policy override")),
          new Verb(
              "clear_operator_policy <name>",
              call -> clearPolicy(call, OPERATOR_POLICIES, "operator policy")),
          new Verb(
              "list_operator_policies",
              call -> listPolicies(call, OPERATOR_POLICIES, "operator policy overrides")),
          new Verb("set_parameter <component> <name> <value>", ParameterVerbs::set),
          new Verb("clear_parameter <component> <name>", ParameterVerbs::clear),
          new Verb("list_parameters", ParameterVerbs::list),
          new Verb("set_global_parameter <name> <value>", ParameterVerbs::setGlobal),
          new Verb("clear_global_parameter <name>", ParameterVerbs::clearGlobal),
          new Verb("list_global_parameters", ParameterVerbs::listGlobal));

  private ParameterVerbs() {}

  private static void setPolicy(Call call, String collection, String noun) {
    String name = call.argument(0);
    call.announce(
        "Setting %s \"%s\" for pattern \"%s\" to \"%s\" with priority \"%s\"%s"
            .formatted(
                noun,
                name,
                call.argument(1),
                call.argument(2),
                call.policyScope.priority(),
                call.forVhost()));
    call.api()
        .put(
            ApiPath.of(collection, call.vhost, name),
            call.policyScope.policy(call.argument(1), call.argument(2)));
  }

  private static void clearPolicy(Call call, String collection, String noun) {
    String name = call.argument(0);
    call.announce("Clearing " + noun + " " + quoted(name) + " on vhost " + quoted(call.vhost));
    remove(call, ApiPath.of(collection, call.vhost, name));
  }

  private static void listPolicies(Call call, String collection, String noun) {
    call.announce("Listing " + noun + call.forVhost());
    call.output.rows(
        call.api().get(ApiPath.of(collection, call.vhost)),
        Fields.plain(POLICY_COLUMNS).encoded("definition"),
        call.columns(POLICY_COLUMNS));
  }

  /** Unlike rabbitmqctl, this does not repeat the value, which may hold a password. */
  private static void set(Call call) {
    call.announce("Setting " + theParameter(call) + call.inVhost());
    call.api().put(path(call), value(call.argument(2)));
  }

  private static void clear(Call call) {
    call.announce("Clearing " + theParameter(call) + " on vhost " + quoted(call.vhost));
    remove(call, path(call));
  }

  private static void list(Call call) {
    call.announce("Listing runtime parameters" + call.forVhost());
    call.output.rows(
        Json.filter(
            call.api().get(ApiPath.of("parameters")),
            parameter -> parameter.path("vhost").asText().equals(call.vhost)),
        Fields.plain("component name").encoded("value"),
        List.of("component", "name", "value"));
  }

  private static void setGlobal(Call call) {
    String name = call.argument(0);
    call.announce(
        "Setting global runtime parameter " + quoted(name) + " to " + quoted(call.argument(1)));
    call.api().put(ApiPath.of("global-parameters", name), value(call.argument(1)));
  }

  private static void clearGlobal(Call call) {
    call.announce("Clearing global runtime parameter " + quoted(call.argument(0)));
    remove(call, ApiPath.of("global-parameters", call.argument(0)));
  }

  private static void listGlobal(Call call) {
    call.announce("Listing global runtime parameters");
    call.output.rows(
        call.api().get(ApiPath.of("global-parameters")),
        Fields.plain("name").encoded("value"),
        List.of("name", "value"));
  }

  private static void remove(Call call, ApiPath path) {
    if (!call.api().deleteIfPresent(path)) {
      throw new CtlFailure(CtlFailure.UNAVAILABLE, "Parameter does not exist");
    }
  }

  private static String theParameter(Call call) {
    return "runtime parameter "
        + quoted(call.argument(1))
        + " for component "
        + quoted(call.argument(0));
  }

  private static ApiPath path(Call call) {
    return ApiPath.of("parameters", call.argument(0), call.vhost, call.argument(1));
  }

  private static JsonNode value(String json) {
    return Json.object().set("value", Json.parse("the value", json));
  }
}
