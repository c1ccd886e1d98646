package dev.warren.tests.webhooks;

import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.webhooks.MockEndpoint.Call;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@WarrenOnly
class WebhookAccessTest extends WithWebhook {
  private final String user = uniqueName();

  @AfterEach
  void removeUser() {
    api.delete("/api/users/" + user);
  }

  private Api userWith(String tag, String read) {
    api.put("/api/users/" + user, "{\"password\": \"pw\", \"tags\": \"" + tag + "\"}").expect(201);
    api.put(
            "/api/permissions/%2F/" + user,
            "{\"configure\": \"\", \"write\": \"\", \"read\": \"" + read + "\"}")
        .expect(201);
    return api.as(user, "pw");
  }

  private String definitions() {
    return """
        {"parameters": [{"vhost": "/", "component": "webhook", "name": "%s",
          "value": {"queue": "%s", "url": "%s"}}]}"""
        .formatted(hook.queue(), hook.queue(), endpoint.url());
  }

  @Test
  void onlyAnAdministratorChangesOneOrSeesMoreThanItsOrigin() throws Exception {
    send(channel, declare(Map.of()), "a");
    Api maker = userWith("policymaker", ".*");
    new TestWebhook(maker, hook.queue()).put(endpoint.url()).expect(401);
    maker.post("/api/definitions/%2F", definitions()).expect(401);
    maker.post("/api/definitions", definitions()).expect(401);
    api.get(hook.path()).expect(404);

    endpoint.answer(call -> 500);
    hook.define(endpoint.url().replace("//", "//hush:hush@") + "/hush?k=hush", "'secret': 'hush'");
    hook.link().awaitError("blocked", "500");
    maker.delete(hook.path()).expect(401);
    for (String path :
        List.of(hook.path(), "/api/parameters", "/api/links", "/api/health/checks/links")) {
      assertThat(maker.get(path).text())
          .contains(hook.queue())
          .doesNotContain("hush:", "/hush", "=hush", "\"hush");
    }
    assertThat(maker.read(hook.path()).path("value").toString())
        .isEqualTo("{\"queue\":\"%s\",\"url\":\"%s\"}", hook.queue(), endpoint.url());
  }

  @Test
  void anEditKeepsTheHiddenSecretsForTheSameOriginOnly() throws Exception {
    String queue = declare(Map.of());
    hook.define(endpoint.url().replace("//", "//crm:p%77@") + "/in?k=hush", "'secret': 'hush'");
    Api.Reply shown = api.get(hook.path());
    assertThat(shown.text()).doesNotContain("hush", "crm");

    hook.put("http://127.0.0.1:" + WarrenProcess.freePort(), "'secret': '****'").expect(400);
    api.put(hook.path(), shown.text().replace("/in", "/other")).expect(400);
    api.put(hook.path(), shown.text()).expect(204);
    assertThat(api.get("/api/definitions/%2F").text()).contains("\"secret\":\"hush\"");
    send(channel, queue, "a");
    Call call = endpoint.await(1).get(0);
    assertThat(call.line()).isEqualTo("POST /in?k=hush");
    assertThat(call.header("authorization")).isEqualTo("Basic Y3JtOnB3");
  }

  @Test
  void readsWithTheRightsOfWhoeverImportedIt() throws Exception {
    send(channel, declare(Map.of()), "a");
    userWith("administrator", "^other$").post("/api/definitions/%2F", definitions()).expect(204);
    hook.link().awaitError("retrying", "ACCESS_REFUSED");
    assertThat(endpoint.calls()).isEmpty();

    api.put(
        "/api/permissions/%2F/" + user, "{\"configure\": \"\", \"write\": \"\", \"read\": \".*\"}");
    hook.link().await("forwarded", 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ftp://127.0.0.1/hush       | 'timeout': 1              | 'url' must be like
          http://127.0.0.1/hush hush | 'timeout': 1              | 'url' must be like
          http://127.0.0.1:99999     | 'timeout': 1              | the port of 'url'
          MOCK                       | 'concurrency': 0          | from 1 to 256
          MOCK                       | 'secrets': 'hush'         | not a known key
          MOCK                       | 'password': 'hush'        | needs a 'username'
          MOCK                       | 'bearer-token': 'hush\\nx' | 'bearer-token' must be
          MOCK                       | 'cacertfile': 'ca.pem'    | https://
          MOCK                       | 'stream-offset': 'soon'   | 'stream-offset' must be
          """)
  void refusesAWrongValueWithoutQuotingIt(String url, String key, String reason) {
    assertThat(hook.put(url.replace("MOCK", endpoint.url()), key).expect(400).reason())
        .contains(reason)
        .doesNotContain("hush");
  }
}
