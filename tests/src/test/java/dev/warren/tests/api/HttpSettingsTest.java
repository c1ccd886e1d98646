package dev.warren.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The settings of the HTTP ports, all at once on one node. */
@WarrenOnly
class HttpSettingsTest {
  private static final String SITE = "https://ops.example";

  @Test
  void eachChangesWhatClientsSee(WarrenProcess warren) throws Exception {
    warren
        .withSettings(
            "management.path_prefix = /mq/eu/",
            "management.cors.allow_origins.1 = " + SITE + "/",
            "management.cors.max_age = 7",
            "management.hsts.policy = max-age=60; includeSubDomains",
            "management.headers.frame_options = SAMEORIGIN",
            "management.http.hide_allow_header = true",
            "management.tcp.compress = true",
            "management.disable_stats = true",
            "reverse_dns_lookups = true",
            "default_users.u.password = hunter2",
            "prometheus.tcp.max_connections = 1",
            "management.restrictions.operator_policy_changes.disabled = true",
            "management.require_auth_for_api_reference = true",
            "management.definitions.require_json_extension = true")
        .start();
    Api api = new Api(URI.create(warren.api().base() + "/mq/eu"));

    everythingIsUnderThePrefix(warren.api(), api);
    onlyTheAllowedSiteGetsIn(api);
    theHeadersAreAsSet(api);
    theRestrictionsHold(api);
    statisticsAreHiddenExceptFromCommands(api);
    loginsAreCountedAndNamed(warren, api);
    assertThat(api.get("/api/config/effective").expect(200).text())
        .contains("management.cors.max_age = 7\n", "default_users.u.password = ****\n");
    aPortTakesNoMoreThanItsLimit(warren.metrics().base());
  }

  private static void everythingIsUnderThePrefix(Api root, Api api) {
    root.get("/api/whoami").expect(404);
    assertThat(root.get("/").expect(301).header("location")).isEqualTo("/mq/eu/");
    assertThat(api.get("").expect(301).header("location")).isEqualTo("/mq/eu/");
    assertThat(api.get("/").expect(200).text()).contains("<title>Warren");
    api.get("/console/shell/app.js").expect(200);
    api.put("/api/queues/%2F/q", "{}").expect(201);
    api.post("/messaging/%2F/queues/q/messages", "hello");
    assertThat(api.post("/messaging/%2F/queues/q/consume?qos=0", "").expect(200).text())
        .isEqualTo("hello");
    assertThat(api.get("/messaging/openapi.yaml").text()).contains("- url: /mq/eu\n");
  }

  private static void onlyTheAllowedSiteGetsIn(Api api) {
    Api.Reply preflight =
        api.anonymous()
            .send(
                "OPTIONS",
                "/api/queues/%2F/q",
                "",
                "Origin",
                SITE,
                "Access-Control-Request-Headers",
                "authorization");
    assertThat(preflight.expect(200).header("access-control-allow-origin")).isEqualTo(SITE);
    assertThat(preflight.header("access-control-allow-methods")).contains("PUT", "DELETE");
    assertThat(preflight.header("access-control-allow-headers")).isEqualTo("authorization");
    assertThat(preflight.header("access-control-max-age")).isEqualTo("7");
    assertThat(preflight.header("allow")).isEmpty();
    Api.Reply bound = api.send("POST", "/api/bindings/%2F/e/amq.topic/q/q", "{}", "Origin", SITE);
    assertThat(bound.expect(201).header("access-control-expose-headers")).contains("location");
    Api.Reply other = api.send("GET", "/api/whoami", "", "Origin", SITE + ".org");
    assertThat(other.expect(403).header("access-control-allow-origin")).isEmpty();

    String cookie =
        api.post("/api/login", "{\"username\":\"guest\",\"password\":\"guest\"}")
            .header("set-cookie");
    assertThat(cookie).contains("Path=/mq/eu/");
    Map.of(api.base().resolve("/").toString().replaceFirst("/$", ""), 200, SITE, 401)
        .forEach(
            (origin, status) ->
                api.anonymous()
                    .send(
                        "GET",
                        "/api/whoami",
                        "",
                        "Cookie",
                        cookie.split(";", 2)[0],
                        "X-Requested-With",
                        "warren",
                        "Origin",
                        origin)
                    .expect(status));
  }

  private static void theHeadersAreAsSet(Api api) {
    Api.Reply reply = api.send("GET", "/api/overview", "", "Accept-Encoding", "gzip");
    assertThat(reply.header("content-encoding")).isEqualTo("gzip");
    assertThat(reply.header("strict-transport-security"))
        .isEqualTo("max-age=60; includeSubDomains");
    assertThat(reply.header("x-frame-options")).isEqualTo("SAMEORIGIN");
    assertThat(reply.header("content-security-policy"))
        .contains("script-src 'self'")
        .doesNotContain("frame-ancestors");
    assertThat(api.delete("/api/overview").expect(405).header("allow"))
        .isEqualTo("GET, HEAD, OPTIONS");
  }

  private static void theRestrictionsHold(Api api) {
    String policy = "{\"pattern\":\"\",\"definition\":{\"max-length\":1}}";
    api.put("/api/operator-policies/%2F/cap", policy).expect(405);
    api.put("/api/policies/%2F/cap", policy).expect(201);
    assertThat(api.read("/api/overview").path("is_op_policy_updating_enabled").asBoolean(true))
        .isFalse();
    api.anonymous().get("/messaging/openapi.yaml").expect(401);
    String form =
        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"%s\"\r\n\r\n{}\r\n--b--\r\n";
    Map.of("all.txt", 400, "all.JSON", 204)
        .forEach(
            (file, status) ->
                api.send(
                        "POST",
                        "/api/definitions",
                        form.formatted(file),
                        "Content-Type",
                        "multipart/form-data; boundary=b")
                    .expect(status));
  }

  private static void aPortTakesNoMoreThanItsLimit(URI port) throws IOException {
    try (Socket first = new Socket(port.getHost(), port.getPort())) {
      first.getOutputStream().write("GET /none HTTP/1.1\r\nhost: a\r\n\r\n".getBytes(UTF_8));
      assertThat(first.getInputStream().read()).isEqualTo('H');
      try (Socket second = new Socket(port.getHost(), port.getPort())) {
        second.setSoTimeout((int) Waiting.PATIENCE.toMillis());
        assertThat(second.getInputStream().read()).isEqualTo(-1);
      }
    }
  }

  private static void statisticsAreHiddenExceptFromCommands(Api api) throws Exception {
    assertThat(api.read("/api/overview").get("disable_stats").asBoolean()).isTrue();
    assertThat(api.read("/api/overview").has("queue_totals")).isFalse();
    assertThat(api.read("/api/queues/%2F/q").has("messages")).isFalse();
    assertThat(api.read("/api/queues?enable_queue_totals=true").get(0).has("messages")).isTrue();
    api.get("/api/channels").expect(400);
    assertThat(Cli.of(api).ok("ctl", "list_queues", "name", "messages")).contains("q\t0");
    api.delete("/api/reset").expect(204);
  }

  private static void loginsAreCountedAndNamed(WarrenProcess warren, Api api) throws Exception {
    String attempts = "/api/auth/attempts/warren";
    api.delete(attempts).expect(204);
    var stranger = warren.broker().factory();
    stranger.setUsername("perhaps-a-password");
    assertThatThrownBy(stranger::newConnection).isInstanceOf(IOException.class);
    try (var connection = warren.connect()) {
      connection.createChannel();
      assertThat(api.read("/api/connections").at("/0/peer_host").asText())
          .isEqualTo(InetAddress.getLoopbackAddress().getCanonicalHostName());
    }
    assertThat(api.read(attempts + "/source").findValuesAsText("username"))
        .containsExactly("", "guest");
    assertThat(api.read(attempts).at("/0/auth_attempts").asInt()).isEqualTo(2);
    api.delete(attempts).expect(204);
    assertThat(api.read(attempts).at("/0/auth_attempts").asInt()).isZero();
  }
}
