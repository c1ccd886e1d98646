package dev.warren.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tries each route that {@code /api/routes} lists, so a new one is held to its rule unasked. What a
 * path must ask for at the least is stated here, apart from the rules themselves.
 */
@WarrenOnly
class EveryRouteTest extends ApiTest {
  private static final Set<String> OPEN =
      Set.of(
          "GET /api/login",
          "POST /api/login",
          "POST /api/login/start",
          "POST /api/login/finish",
          "POST /api/logout",
          "GET /api/auth",
          "GET /api/version");
  private static final String ADMINISTRATORS =
      "\\w+ /api/(users(?!/:user/queues)|reset|permissions|topic-permissions|definitions|all-configuration|audit|config)\\b.*"
          + "|GET /api/vhosts/:vhost/(topic-)?permissions"
          + "|(PUT|POST|DELETE) /api/(vhosts|nodes|operator-policies|vhost-limits|user-limits|cluster-name)\\b.*";
  private static final String POLICYMAKERS =
      "\\w+ /api/(global-)?parameters.*|(PUT|DELETE) /api/policies.*|(PUT|POST|DELETE) /api/(links|shovels)/.*";
  private static final String MESSAGING = "/messaging/:vhost/";
  private static final String IN_A_VHOST =
      "/api/(vhosts|queues|exchanges|bindings|consumers|policies|operator-policies|permissions|topic-permissions|definitions|vhost-limits|aliveness-test|parameters/:component)/:.*";
  private static final String TOUCHES_A_RESOURCE =
      "(PUT|PATCH|POST|DELETE) /api/(queues|exchanges|bindings)/:vhost/.*(?<!/route)|GET .*/messages";

  /** The posts that only ask. */
  private static final String QUESTIONS = "POST .*/(route|check|preview)";

  /** Who falls short of each tag. */
  private static final Map<String, List<String>> LESSER =
      Map.of(
          "anyone", List.of(),
          "none", List.of(),
          "management", List.of("impersonator"),
          "policymaker", List.of("impersonator", "management", "monitoring"),
          "monitoring", List.of("impersonator", "management", "policymaker"),
          "administrator", List.of("impersonator", "management", "policymaker", "monitoring"));

  private record Route(String method, String path, String tag, JsonNode entry) {
    boolean isMessaging() {
      return path.startsWith(MESSAGING);
    }

    /** What a user with the right password and too few rights is told. */
    int refusal() {
      return isMessaging() ? 403 : 401;
    }

    @Override
    public String toString() {
      return method + " " + path;
    }
  }

  private List<Route> routes;

  @BeforeEach
  void list() {
    routes =
        api.read("/api/routes")
            .valueStream()
            .map(
                entry ->
                    new Route(
                        entry.get("method").asText(),
                        entry.get("path").asText(),
                        entry.get("tag").asText(),
                        entry))
            .toList();
    assertThat(routes).hasSizeGreaterThan(100);
    api.put("/api/queues/" + v + "/thing", "{}").expect(201);
    api.put("/api/exchanges/" + v + "/thing", "{}").expect(201);
  }

  private Stream<Route> guarded() {
    return routes.stream()
        .filter(
            route ->
                !OPEN.contains(route.toString())
                    && (route.path.startsWith("/api")
                        || route.isMessaging()
                        || !route.method.equals("GET")));
  }

  private Api.Reply send(Route route, Api caller, String... headers) {
    String path = route.path.replace(":vhost", v).replaceAll(":\\w+|\\*", "thing");
    return caller.send(route.method, path, route.method.equals("GET") ? "" : "{}", headers);
  }

  private void assertStatus(int status, Route route, Api caller, String... headers) {
    Api.Reply reply = send(route, caller, headers);
    assertThat(reply.status())
        .as("%s as %s: %s", route, caller.user(), reply.text())
        .isEqualTo(status);
  }

  @Test
  void eachAsksForWhatItsPathCallsFor() {
    assertThat(guarded())
        .allSatisfy(
            route -> {
              if (route.toString().matches(ADMINISTRATORS)) {
                assertThat(route.tag).isEqualTo("administrator");
              } else if (route.toString().matches(POLICYMAKERS)) {
                assertThat(route.tag).isEqualTo("policymaker");
              } else if (route.isMessaging()) {
                assertThat(route.tag).isEqualTo("none");
              } else {
                assertThat(route.tag).isNotIn("anyone", "none");
              }
              if (route.path.matches(IN_A_VHOST)) {
                assertThat(route.path).contains("/:vhost");
              }
              if (route.method.equals("PUT") || route.method.equals("DELETE")) {
                assertThat(route.entry.hasNonNull("action")).as("audited").isTrue();
              }
            });
  }

  @Test
  void eachNeedsALogin() {
    guarded().forEach(route -> assertStatus(401, route, api.anonymous()));
  }

  @Test
  void eachRefusesALesserTagWhateverThePermissions() throws Exception {
    for (String tag : LESSER.get("administrator")) {
      Api caller = user(tag, ".*");
      guarded()
          .filter(route -> LESSER.get(route.tag).contains(tag))
          .forEach(route -> assertStatus(401, route, caller));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"viewer", "administrator,viewer"})
  void noneLetsAViewerChangeAnythingWhateverItsOtherRights(String tags) throws Exception {
    Api viewer = user(tags, ".*");
    String before = api.get("/api/definitions/" + v).expect(200).text();
    List<Route> changing =
        guarded()
            .filter(route -> !route.method.equals("GET") && !route.toString().matches(QUESTIONS))
            .toList();
    assertThat(changing).hasSizeGreaterThan(50);
    for (Route route : changing) {
      assertThat(send(route, viewer).expect(route.refusal()).reason())
          .as("%s", route)
          .contains("'viewer'");
    }
    // The aliveness test is a GET that declares a queue.
    guarded().filter(route -> route.method.equals("GET")).forEach(route -> send(route, viewer));
    assertThat(api.get("/api/definitions/" + v).text()).isEqualTo(before);
  }

  @Test
  void aViewerSeesWhatMonitoringSeesAndThePoliciesAndContractsOfEveryVhost() throws Exception {
    api.put("/api/policies/" + v + "/thing", json("{'pattern':'','definition':{'max-length':1}}"))
        .expect(201);
    api.put(
            "/api/parameters/contract/" + v + "/thing",
            json("{'value':{'exchange':'thing','schema':{'type':'object'}}}"))
        .expect(201);
    Api viewer = user("viewer");
    Api monitor = user("monitoring");
    for (Route route : guarded().filter(route -> route.method.equals("GET")).toList()) {
      if (send(route, monitor).status() == 200) {
        assertStatus(200, route, viewer);
      } else if (route.toString().matches(ADMINISTRATORS + "|" + POLICYMAKERS)
          || !route.entry.path("needs").isEmpty()) {
        assertStatus(route.refusal(), route, viewer);
      }
    }
    viewer.get("/api/policies/" + v + "/thing").expect(200);
    permit(viewer, "", "", ".*");
    assertThat(guarded().filter(route -> route.toString().matches(QUESTIONS)))
        .hasSizeGreaterThan(2)
        .allSatisfy(
            route -> assertThat(send(route, viewer).status()).as("%s", route).isIn(200, 400));
    assertThat(column(viewer.read("/api/policies"), "vhost")).contains(vhost);
    assertThat(column(viewer.read("/api/contracts"), "vhost")).contains(vhost);
  }

  @Test
  void eachRefusesAStrangerToItsVhost() throws Exception {
    Api stranger = user("policymaker");
    Api monitor = user("monitoring");
    for (Route route : guarded().filter(route -> route.path.contains(":vhost")).toList()) {
      assertStatus(route.refusal(), route, stranger);
      if (!route.method.equals("GET")) {
        assertStatus(route.refusal(), route, monitor);
      }
    }
  }

  @Test
  void noListShowsAStrangerTheVhost() throws Exception {
    api.put("/api/policies/" + v + "/p", json("{'pattern':'','definition':{'max-length':1}}"))
        .expect(201);
    api.put(
            "/api/operator-policies/" + v + "/p",
            json("{'pattern':'','definition':{'max-length':1}}"))
        .expect(201);
    api.put("/api/parameters/federation-upstream-set/" + v + "/p", json("{'value':[]}"))
        .expect(201);
    client.limitMaxNumberOfQueues(vhost, 5);
    Api stranger = user("policymaker");
    try (var connection = connect(api)) {
      connection.createChannel().basicConsume("thing", (tag, message) -> {}, tag -> {});
      guarded()
          .filter(route -> route.method.equals("GET") && !route.path.contains(":"))
          .forEach(
              route ->
                  assertThat(stranger.get(route.path).text())
                      .as("%s", route)
                      .doesNotContain(vhost));
    }
  }

  @Test
  void noTagMakesUpForAPermissionOnAQueueOrExchange() throws Exception {
    Api caller = user("administrator", "");
    List<Route> touching =
        guarded().filter(route -> route.toString().matches(TOUCHES_A_RESOURCE)).toList();
    assertThat(touching)
        .hasSizeGreaterThan(8)
        .allSatisfy(route -> assertStatus(401, route, caller));
  }

  @Test
  void eachOfMessagingNeedsAPermissionWhateverTheTag() throws Exception {
    for (Api caller : List.of(user("", ""), user("administrator", ""), user("administrator"))) {
      assertThat(guarded().filter(Route::isMessaging))
          .hasSizeGreaterThan(7)
          .allSatisfy(route -> assertStatus(403, route, caller));
    }
  }

  @Test
  void noneServesAnotherSiteEvenWithTheRightPassword() {
    Stream.concat(guarded(), routes.stream().filter(route -> !route.method.equals("GET")))
        .distinct()
        .forEach(
            route -> {
              assertStatus(403, route, api, "Sec-Fetch-Site", "cross-site");
              assertStatus(403, route, api, "Origin", "http://127.0.0.1:1");
            });
  }
}
