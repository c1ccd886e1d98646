package dev.warren.management.contracts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.contract.BodyError;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.ContractCounts;
import dev.warren.broker.contract.ContractDefinition;
import dev.warren.broker.contract.KeywordReview;
import dev.warren.broker.contract.Violation;
import dev.warren.broker.report.ContractReport;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Listing;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.management.live.MissingParts;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Lists contracts with their counts, and tests a body against one. They are set as parameters. */
public final class ContractRoutes {
  private static final Rule RULE = Rule.MANAGEMENT.inVhost();
  private static final String ONE = "/api/contracts/:vhost/:name";

  private ContractRoutes() {}

  public static void declare(Routes routes) {
    for (String path : List.of("/api/contracts", "/api/contracts/:vhost")) {
      routes
          .get(path, RULE)
          .blocking(
              request -> Listing.of(request, describe(request, any -> true), "vhost", "name"));
    }
    routes.get(ONE, RULE).blocking(ContractRoutes::one);
    routes.postUnaudited(ONE + "/check", RULE.orViewer()).blocking(ContractRoutes::check);
    routes.get(ONE + "/versions", RULE).blocking(ContractChanges::versions);
    routes
        .post(ONE + "/rollback", Rule.POLICYMAKER.inVhost(), "contract.rollback")
        .blocking(ContractChanges::rollBack);
    routes.postUnaudited(ONE + "/trial", RULE).async(ContractTrial::answer);
  }

  private static Response one(Request request) {
    List<ObjectNode> found =
        describe(request, contract -> contract.name().equals(request.path("name")));
    return Listing.one(request, found.stream().findAny().orElseThrow(HttpError::notFound));
  }

  private static List<ObjectNode> describe(Request request, Predicate<Contract> wanted) {
    List<VirtualHost> vhosts = request.vhosts();
    List<ContractReport> reports =
        request
            .broker()
            .monitoring()
            .contracts(vhosts.stream().map(VirtualHost::name).toList())
            .join();
    MissingParts.of(
            request.broker().nodes(), reports.stream().map(ContractReport::node).toList(), 0)
        .mark(request);
    Map<List<String>, ContractCounts> sums =
        reports.stream()
            .flatMap(report -> report.counts().stream())
            .collect(
                Collectors.toMap(
                    counts -> List.of(counts.vhost(), counts.name()),
                    counts -> counts,
                    ContractCounts::plus));
    List<ObjectNode> all = new ArrayList<>();
    for (VirtualHost vhost : vhosts) {
      for (Contract contract : vhost.contracts().all()) {
        ContractCounts counts = sums.get(List.of(vhost.name(), contract.name()));
        if (counts != null && wanted.test(contract)) {
          all.add(json(vhost, contract.definition(), counts));
        }
      }
    }
    return all;
  }

  private static ObjectNode json(
      VirtualHost vhost, ContractDefinition definition, ContractCounts counts) {
    ObjectNode json =
        Json.object()
            .put("vhost", counts.vhost())
            .put("name", counts.name())
            .put("version", vhost.contracts().history(counts.name()).number())
            .put("exchange_exists", vhost.exchange(definition.exchange()) != null)
            .put("schema_warning", KeywordReview.findProblem(definition.schema()))
            .put("checked", counts.checked())
            .put("violations", counts.violations())
            .putNull("last_violation");
    Violation last = counts.last();
    if (last != null) {
      json.putObject("last_violation")
          .put("timestamp", last.timeMs())
          .put("exchange", last.exchange())
          .put("routing_key", last.routingKey())
          .put("path", last.fault().path())
          .put("reason", last.fault().reason());
    }
    return json.setAll(json(definition));
  }

  static ObjectNode json(ContractDefinition definition) {
    return Json.object()
        .put("exchange", definition.exchange())
        .put("routing_key", definition.routingKey())
        .put("mode", definition.mode().wireName())
        .set("schema", definition.schema());
  }

  private static Response check(Request request) {
    Contract contract = HttpError.found(request.vhost().contracts().named(request.path("name")));
    JsonNode payload = request.json().path("payload");
    if (!payload.isTextual()) {
      throw HttpError.badRequest("'payload' must be text");
    }
    BodyError fault = contract.errorOf(payload.textValue().getBytes(StandardCharsets.UTF_8));
    ObjectNode answer = Json.object().put("valid", fault == null);
    return Response.json(
        fault == null ? answer : answer.put("path", fault.path()).put("reason", fault.reason()));
  }
}
