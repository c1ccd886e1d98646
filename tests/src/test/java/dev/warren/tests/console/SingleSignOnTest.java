package dev.warren.tests.console;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.IdentityProvider;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

@WarrenOnly
class SingleSignOnTest {
  @Test
  void theConsoleSignsInRenewsAndSignsOut(WarrenProcess warren) throws IOException {
    Api api = new Api(URI.create(warren.api().base() + "/mq"));
    try (IdentityProvider provider = new IdentityProvider();
        Browser browser = new Browser(api.base())) {
      warren
          .withSettings(provider.settings())
          .withSettings(
              "management.oauth_enabled = true",
              "management.oauth_client_id = console",
              "management.path_prefix = /mq",
              "prometheus.authentication.enabled = true",
              "management.disable_basic_auth = true")
          .start();
      warren.metrics().get("/metrics").expect(401);
      warren.metrics().as("guest", "guest").get("/metrics").expect(200);
      assertThat(api.get("/api/whoami").expect(401).reason()).contains("basic auth disabled");
      api.post("/api/login", "{\"username\": \"guest\", \"password\": \"guest\"}").expect(401);

      browser.run(
          "location = arguments[0]; return 0",
          api.base() + "/js/oidc-oauth/login-callback.html?code=c&state=foreign");
      browser.shows(".login", "not begun in this tab").counts("input", 0);

      browser.open("queues").click("Sign in to brief");
      eventually()
          .ignoreExceptions()
          .until(
              () -> {
                if (browser.texts(".login").toString().contains("not valid here")) {
                  // The token has expired on its way.
                  browser.reload().click("Sign in to brief");
                }
                return browser.texts("h1").contains("Queues");
              });
      browser.shows(".shell", "ann");
      // A token that is issued later has expired, so the console's first one has too.
      String later = provider.token("brief", "later", "rabbitmq.tag:management");
      eventually(
          () -> api.send("GET", "/api/whoami", "", "Authorization", "Bearer " + later).expect(401));
      browser.reload().shows("h1", "Queues");
      assertThat(
              browser.run(
                  "return location.search + JSON.stringify(sessionStorage) + document.cookie"))
          .isEqualTo("{}");

      browser.click("Sign out").shows(".login", "Sign in to usual");
      assertThat(browser.faults()).isEmpty();
    }
  }
}
